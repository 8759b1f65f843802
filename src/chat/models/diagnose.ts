import { clip } from '../../core/clip.ts';
import type { BerthError } from '../../core/errors.ts';
import { suggest } from '../../core/validate.ts';
import type { Reason } from './faults.ts';
import { findModel, listModels } from './listing.ts';
import type { Endpoint } from './model.ts';

export interface ModelProblem {
  cause:
    | 'wrong_address'
    | 'missing_v1'
    | 'web_page'
    | 'certificate'
    | 'bad_key'
    | 'no_credit'
    | 'no_such_model'
    | 'no_tools'
    | 'too_slow'
    | 'other';
  /** What happened, and the fix. */
  message: string;
}

/** For an admin, who may see the address. A 404 can mean three things, so it asks the provider which. */
export async function diagnose(
  error: BerthError,
  endpoint: Endpoint,
  signal: AbortSignal,
  model?: string,
): Promise<ModelProblem> {
  const { reason, said, status } = (error.details ?? {}) as {
    reason?: Reason;
    said?: string;
    status?: number;
  };
  const { name, base_url: url, key } = endpoint;
  const problem = (cause: ModelProblem['cause'], what: string, fix: string): ModelProblem => ({
    cause,
    message: `${what} (${said}). ${fix}`,
  });
  const listAt = (base_url: string) =>
    listModels({ ...endpoint, base_url }, signal, '').catch(() => undefined);

  if (reason === 'bad_key')
    return key
      ? problem('bad_key', `${name} refused the key`, 'Give it a valid one.')
      : problem('bad_key', `${name} needs a key, and has none`, 'Give it one.');
  if (reason === 'no_credit')
    return problem('no_credit', `${name} has no credit left`, 'Add some, or raise its limit.');
  if (reason === 'certificate')
    return problem(
      'certificate',
      `Berth does not trust the certificate of ${url}`,
      'Check the name in the address, or put its authority in BERTH_CA_BUNDLE.',
    );
  if (reason === 'no_answer')
    return problem(
      'wrong_address',
      `No answer came from ${url}`,
      "Check that the server runs, and that Berth's own machine reaches it by that scheme, host and port.",
    );
  if (reason === 'redirect')
    return problem(
      'wrong_address',
      `${url} redirects`,
      'Give the address that it leads to, often with https.',
    );
  if (model && reason === 'refused' && /support tools|--jinja|tool.choice|tool use/i.test(said ?? ''))
    return problem(
      'no_tools',
      `${model} is refused any tools, which an assistant needs`,
      'Choose another model, or turn them on: --jinja for llama.cpp, --enable-auto-tool-choice for vLLM.',
    );

  const astray = reason === 'not_found' || reason === 'web_page' || status === 405;
  const listing = model && (astray || status === 400) ? await listAt(url) : undefined;
  if (model && listing && !listing.truncated && !findModel(listing.models, model)) {
    const names = listing.models.map((each) => each.name);
    const hint = names.length > 0 ? clip(suggest(model, names), 300) : 'it lists none';
    return {
      cause: 'no_such_model',
      message: `${name} has no model ${JSON.stringify(model)} (${hint}). Choose one that it lists, or download it there first, as with \`ollama pull\`.`,
    };
  }
  if (!astray || listing) return { cause: 'other', message: error.message.replace('; tell an admin', '') };
  const isBare = !url.endsWith('/v1');
  if (isBare && (await listAt(`${url}/v1`)))
    return { cause: 'missing_v1', message: `The address lacks /v1. Use ${url}/v1.` };
  const fix = `Give the address of the API${isBare ? ', which mostly ends in /v1' : ", and check the provider's kind"}.`;
  return reason === 'web_page'
    ? problem('web_page', `${url} is a web page or another service`, fix)
    : problem('wrong_address', `${url} has no such API${model ? ' or model' : ''}`, fix);
}
