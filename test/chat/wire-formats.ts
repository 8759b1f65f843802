// The two providers' formats, written from their references and apart from the SDK that Berth uses.

type Content = string | Block[] | undefined;

interface Block {
  type: string;
  text?: string;
  id?: string;
  content?: string;
  tool_use_id?: string;
}

interface Body {
  system?: Content;
  messages: { role: string; content: Content; tool_calls?: { id: string }[]; tool_call_id?: string }[];
  tools?: { name: string; function: { name: string } }[];
}

interface Said {
  role: string;
  text: string;
  calls: string[];
  answers?: string;
}

interface Format {
  events(
    reply: { text?: string; reasoning?: string; finish?: string; inputTokens?: number },
    calls: { id: string; name: string; json: string }[],
  ): [content: string, end: string];
  error(status: number, message: string, code?: string): object;
  read(body: Body): Said[];
  toolNames(body: Body): string[];
}

const INPUT_TOKENS = 100;
const CACHED_TOKENS = 40;
const OUTPUT_TOKENS = 7;
export const USAGE = {
  input_tokens: INPUT_TOKENS,
  cached_tokens: CACHED_TOKENS,
  output_tokens: OUTPUT_TOKENS,
};

const halves = (text: string) =>
  [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
const blocks = (content: Content): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

/** Each gives the events up to the end of the content, and then those that close the reply. */
export const FORMATS: Record<'openai' | 'anthropic', Format> = {
  openai: {
    events({ text = '', reasoning = '', finish, inputTokens = INPUT_TOKENS }, calls) {
      const chunk = (delta: object, finish_reason: string | null = null) => ({
        choices: [{ index: 0, delta, finish_reason }],
      });
      const body = [
        ...halves(reasoning).map((reasoning_content) => chunk({ reasoning_content })),
        ...halves(text).map((content) => chunk({ content })),
        ...calls.flatMap(({ id, name, json }, index) => [
          chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
          ...halves(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
        ]),
      ];
      const usage = {
        prompt_tokens: inputTokens,
        completion_tokens: OUTPUT_TOKENS,
        prompt_tokens_details: { cached_tokens: CACHED_TOKENS },
      };
      const end = [chunk({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop')), { choices: [], usage }];
      const frame = (event: object) => `data: ${JSON.stringify(event)}\n\n`;
      return [body.map(frame).join(''), `${end.map(frame).join('')}data: [DONE]\n\n`];
    },
    error: (_status: number, message: string, code?: string) => ({ error: { message, type: 'error', code } }),
    read: ({ messages }) =>
      messages.map(({ role, content, tool_calls = [], tool_call_id }) => ({
        role,
        text: blocks(content)
          .map((part) => part.text ?? `<${part.type}>`)
          .join('\n'),
        calls: tool_calls.map(({ id }) => id),
        answers: tool_call_id,
      })),
    toolNames: ({ tools = [] }) => tools.map((tool) => tool.function.name),
  },

  anthropic: {
    events({ text = '', reasoning = '', finish, inputTokens = INPUT_TOKENS }, calls) {
      const content = [
        reasoning && [
          { type: 'thinking', thinking: '' },
          ...halves(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
          { type: 'signature_delta', signature: 'signed' },
        ],
        text && [
          { type: 'text', text: '' },
          ...halves(text).map((part) => ({ type: 'text_delta', text: part })),
        ],
        ...calls.map(({ id, name, json }) => [
          { type: 'tool_use', id, name, input: {} },
          ...halves(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
        ]),
      ].filter((block) => block !== '');
      const usage = { input_tokens: inputTokens - CACHED_TOKENS, cache_read_input_tokens: CACHED_TOKENS };
      const body = [
        { type: 'message_start', message: { id: 'msg', role: 'assistant', model: 'scripted', usage } },
        ...content.flatMap(([content_block, ...deltas], index) => [
          { type: 'content_block_start', index, content_block },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
      ];
      const stop_reason = finish === 'length' ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
      const end = [
        { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: OUTPUT_TOKENS } },
        { type: 'message_stop' },
      ];
      const frame = (event: { type: string }) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
      return [body.map(frame).join(''), end.map(frame).join('')];
    },
    error: (status: number, message: string, code?: string) => ({
      type: 'error',
      error: { type: code ?? (status === 429 ? 'rate_limit_error' : 'invalid_request_error'), message },
    }),
    read: ({ system = [], messages }) =>
      [{ role: 'system', content: system }, ...messages].flatMap(({ role, content }) => {
        const all = blocks(content);
        const results = all.filter(({ type }) => type === 'tool_result');
        const calls = all.filter(({ type }) => type === 'tool_use').map(({ id }) => String(id));
        const rest = all.filter(({ type }) => !/^(tool_|thinking)/.test(type));
        const text = rest.map((part) => part.text ?? `<${part.type}>`).join('\n');
        return [
          ...results.map((result) => ({
            role: 'tool',
            text: result.content as string,
            calls: [],
            answers: result.tool_use_id,
          })),
          ...(results.length > 0 && rest.length === 0 ? [] : [{ role, text, calls }]),
        ];
      }),
    toolNames: ({ tools = [] }) => tools.map(({ name }) => name),
  },
};

/** Why a provider would refuse these messages, if it would. */
export function faultIn(messages: Said[]): string | undefined {
  let open: string[] = [];
  const ids = messages.flatMap(({ calls }) => calls);
  if (new Set(ids).size < ids.length) return 'tool call ids must be unique';
  for (const { role, text, calls, answers } of messages) {
    if (role === 'tool') {
      if (!open.includes(String(answers))) return `the result ${answers} follows no call`;
      open = open.filter((id) => id !== answers);
      continue;
    }
    if (open.length > 0) return `the call ${open[0]} has no result`;
    if (!text && calls.length === 0) return `a message of the ${role} is empty`;
    open = calls;
  }
  if (open.length > 0) return `the call ${open[0]} has no result`;
  return messages.at(-1)?.role === 'assistant' ? "the last message is the assistant's" : undefined;
}
