import type {
  CallToolRequestParams,
  CallToolResult,
  ServerContext,
  Tool,
} from '@modelcontextprotocol/server';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import type { Log } from '../../core/log.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { errorBody } from '../failure.ts';
import type { OpenCalls } from './cancellations.ts';

const PROGRESS_MS = 2000;

export function listTools(pipeline: Pipeline, principal: Principal, origin: Origin): Tool[] {
  return pipeline
    .listFor(principal, origin)
    .map(({ name, description, input_schema, effect, open_world }) => ({
      name,
      description,
      inputSchema: { ...input_schema, type: 'object' },
      annotations: {
        readOnlyHint: effect === 'reads',
        destructiveHint: effect === 'changes',
        openWorldHint: open_world,
      },
    }));
}

/** A failure is a result, so that the model reads its next move. Only an unknown tool is the protocol's error. */
export async function callTool(
  { name, arguments: input = {} }: CallToolRequestParams,
  request: ServerContext['mcpReq'],
  exchange: { principal: Principal; origin: Origin; signal: AbortSignal; cancellations: OpenCalls },
  { pipeline, log, patienceSeconds }: { pipeline: Pipeline; log: Log; patienceSeconds: number },
): Promise<CallToolResult> {
  const { principal, origin, cancellations } = exchange;
  const { carriesContent, openWorld } = pipeline.find(name, principal);
  const stopReporting = reportProgress(request);
  try {
    // The body was let in before it was known which tool it is for.
    if (!carriesContent && JSON.stringify(input).length > LIMITS.jsonBodyBytes) {
      throw new BerthError(
        'too_large',
        `The arguments are over ${LIMITS.jsonBodyBytes / MIB} MiB. Put large text in a file.`,
      );
    }
    const {
      text,
      data,
      images = [],
    } = await cancellations.during(request.id, exchange.signal, (signal) =>
      pipeline.call(principal, name, input, { origin, signal, patienceSeconds }),
    );
    const pictures = images.map(({ mime_type, data }) => ({
      type: 'image' as const,
      mimeType: mime_type,
      data,
    }));
    const failed = Object(data).is_error === true && { isError: true };
    // Some clients show a model nothing but the structured part where there is one. It would lack the picture,
    // or the markers around an untrusted page.
    if (pictures.length > 0 || openWorld)
      return { content: [{ type: 'text', text }, ...pictures], ...failed };
    return { content: [{ type: 'text', text }], structuredContent: Object(data) };
  } catch (failure) {
    const body = errorBody(failure, log);
    return {
      isError: true,
      content: [{ type: 'text', text: body.error.message }],
      structuredContent: { ...body },
    };
  } finally {
    stopReporting();
  }
}

/** Nobody knows how far a command is, so progress is the time that it has taken. It also keeps a client waiting. */
function reportProgress({ _meta, notify }: ServerContext['mcpReq']): () => void {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return () => undefined;
  let seconds = 0;
  const timer = setInterval(() => {
    seconds += PROGRESS_MS / 1000;
    const params = { progressToken, progress: seconds, message: `Still working after ${seconds} s` };
    notify({ method: 'notifications/progress', params }).catch(() => clearInterval(timer));
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}
