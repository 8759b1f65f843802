import { type Command, InvalidArgumentError, Option } from 'commander';
import type { MediaKind, Purpose } from '../../chat/models/model.ts';
import type { ModelVerdict } from '../../chat/models/tester.ts';
import type { Client } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { connect } from '../connect.ts';
import { printable, show } from '../output.ts';
import { type ProviderOptions, usingProvider, withProviderOptions } from './provider.ts';
import { listed } from './secret-binary.ts';

interface Options extends ProviderOptions {
  id?: string;
  for?: Purpose;
  context?: number;
  maxOutput?: number;
  takes?: MediaKind[];
  default?: boolean;
  test: boolean;
}

const SMALLEST_CONTEXT = 2048;

export function addModelAddCommand(model: Command): void {
  withProviderOptions(model.command('add <provider> <model>'))
    .description('test a model and add it, with its provider if that is new')
    .option('--id <id>', "its name in Berth (default: the provider's name for it)")
    .addOption(
      new Option('--for <purpose>', 'system writes titles and summaries').choices([
        'chat',
        'system',
        'embeddings',
      ]),
    )
    .option('--context <tokens>', 'its context, if the server does not tell', whole)
    .option('--max-output <tokens>', 'the longest reply', whole)
    .option('--takes <kinds>', 'what it reads beside text: image, pdf, audio, video', listed)
    .option('--default', 'use it unless another is named; the first one is')
    .option('--no-test', 'add it without asking the provider anything')
    .addHelpText(
      'after',
      `
Examples:
  berth model add ollama qwen3:8b
  berth model add ollama nomic-embed-text
  berth model add anthropic claude-sonnet-4-6
  berth model add attic my-model --address http://192.168.1.20:8000/v1`,
    )
    .action(async (provider: string, name: string, options: Options) => {
      const client = connect(model);
      const added = await usingProvider(client, provider, options, (saved) =>
        add(client, saved, name, options),
      );
      const { id, purpose, context_tokens, test } = added;
      const role = `${added.default ? 'the default' : 'a'} model for ${purpose}`;
      const rest =
        purpose === 'embeddings'
          ? `. While it is the default, searches send notes and skills' descriptions to ${added.provider}`
          : `, with a context of ${context_tokens} tokens`;
      show(model, added, [`Added ${id} as ${role}${rest}.`, ...(test ? findings(test) : [])].join('\n'));
    });
}

/** What a test that passed has to say. */
export function findings({ calls_tools, dimensions, warnings }: ModelVerdict): string[] {
  const ability = dimensions
    ? ` with vectors of ${dimensions} numbers`
    : calls_tools
      ? ' and calls tools'
      : '';
  return [`It answers${ability}.`, ...warnings.map((warning) => `Warning: ${printable(warning)}`)];
}

export function requirePassed({ problem }: ModelVerdict, more = ''): void {
  if (!problem) return;
  const hint =
    problem.cause === 'bad_key' ? ' --ask-key reads one, in `berth model add` and `berth provider set`.' : '';
  throw new BerthError('model_failed', printable(problem.message) + hint + more, {
    details: { cause: problem.cause },
  });
}

async function add(client: Client, provider: string, name: string, options: Options) {
  const { id = name, context, maxOutput: max_output_tokens } = options;
  const { models } = await client.models.list();
  const before = models.find((each) => each.id === id);
  if (before && before.provider !== provider)
    throw new BerthError(
      'conflict',
      `${id} is already a model of ${before.provider}. Give this one an --id.`,
    );
  const purpose = options.for ?? before?.purpose ?? (await purposeOf(client, provider, name, options));
  const trial = { name, purpose, context_tokens: context, max_output_tokens };
  if (options.test && process.stderr.isTTY)
    console.error(`Asking ${name}. A local model may need a minute to load.`);
  const test = options.test ? await client.providers.test(provider, trial) : null;
  if (test) requirePassed(test, ' The model was not added.');
  const told = test?.listed?.context_tokens;
  const saved = await client.models.set(id, {
    provider,
    name,
    purpose,
    default: options.default,
    context_tokens: context ?? (told ? Math.max(told, SMALLEST_CONTEXT) : before?.context_tokens),
    max_output_tokens: max_output_tokens ?? before?.max_output_tokens,
    takes: options.takes ?? test?.listed?.takes ?? before?.takes,
  });
  return { ...saved, test };
}

async function purposeOf(
  client: Client,
  provider: string,
  name: string,
  { test }: Options,
): Promise<Purpose> {
  // Some servers list nothing, and the test will say what is wrong with the others.
  const listing = test ? await client.providers.models(provider).catch(() => undefined) : undefined;
  const found = listing?.models.find((each) => [name, `${name}:latest`].includes(each.name));
  return found?.purpose ?? (/embed/i.test(name) ? 'embeddings' : 'chat');
}

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number, such as 32768.');
  return Number(text);
}
