import { z } from 'zod';

// Gemini refuses a tool's result unless its call comes back with the signature of the thought behind it.
// OpenRouter carries those in `reasoning_details`, which the SDK neither reads nor writes.

type Signature = z.output<typeof signatureSchema>;
type Message = { tool_calls?: { reasoning_details?: Signature[] }[] };

const signatureSchema = z.object({ type: z.literal('reasoning.encrypted') }).catchall(z.json());
const chunkSchema = z.object({
  choices: z.array(z.object({ delta: z.object({ reasoning_details: z.array(z.unknown()) }) })),
});

export function signaturesIn(chunk: unknown): Signature[] {
  const details = chunkSchema.safeParse(chunk).data?.choices[0]?.delta.reasoning_details ?? [];
  return details.flatMap((detail) => signatureSchema.safeParse(detail).data ?? []);
}

/** For a reply's first call. The SDK copies what is under this name into the call that it sends. */
export function echoOf(signatures: Signature[]) {
  return { openaiCompatible: { reasoning_details: signatures } };
}

/** Moves them from that call to its message, where OpenRouter reads them. */
export function signed(message: Message): object {
  const [{ reasoning_details, ...first } = {}, ...others] = message.tool_calls ?? [];
  return reasoning_details ? { ...message, tool_calls: [first, ...others], reasoning_details } : message;
}
