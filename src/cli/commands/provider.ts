import { type Command, Option } from 'commander';
import type { Provider } from '../../chat/models/model.ts';
import { type Client, PROVIDER_PRESETS } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { confirm } from '../confirm.ts';
import { connect } from '../connect.ts';
import { hiddenInput } from '../hidden-input.ts';
import { show, table } from '../output.ts';

export interface ProviderOptions {
  address?: string;
  kind?: Provider['kind'];
  askKey?: boolean;
}

const PRESET_NAMES = PROVIDER_PRESETS.map(({ name }) => name).join(', ');

export function addProviderCommands(program: Command): void {
  const provider = program.command('provider').description('manage the servers that run models');

  provider
    .command('list')
    .description('list them')
    .action(async () => {
      const result = await connect(provider).providers.list();
      const rows = result.providers.map(({ name, kind, base_url, has_key }) => ({
        name,
        kind,
        address: base_url,
        key: has_key ? 'stored' : '-',
      }));
      show(provider, result, table(rows, 'There are none yet. `berth model add` makes one.'));
    });

  withProviderOptions(provider.command('set <name>'))
    .description('add one, or change its address or key')
    .action(async (name: string, options: ProviderOptions) => {
      const client = connect(provider);
      const saved = await saveProvider(client, name, await findProvider(client, name), options);
      show(provider, saved, `${saved.name} is at ${saved.base_url}, with ${saved.has_key ? 'a' : 'no'} key.`);
    });

  provider
    .command('delete <name>')
    .description('delete one, with its key and its models')
    .option('-y, --yes', 'do not ask')
    .action(async (name: string, options: { yes?: boolean }) => {
      await confirm(`Remove ${name}, its key and its models?`, options);
      show(provider, await connect(provider).providers.delete(name), `Removed ${name} and its models.`);
    });
}

export function withProviderOptions(command: Command): Command {
  return command
    .option('--address <url>', `the API's address, mostly with /v1; known for ${PRESET_NAMES}`)
    .addOption(
      new Option('--kind <kind>', "the API's format (default openai)").choices(['openai', 'anthropic']),
    )
    .option('--ask-key', 'read a key from a prompt or standard input; hosted providers ask anyway');
}

/**
 * Runs `work` with this provider, which is made if need be. One that was made for work that fails is removed,
 * or the next try would use its wrong key or address.
 */
export async function usingProvider<T>(
  client: Client,
  name: string,
  options: ProviderOptions,
  work: (name: string) => Promise<T>,
): Promise<T> {
  const known = await findProvider(client, name);
  const { address = known?.base_url, kind = known?.kind } = options;
  if (known && (address?.replace(/\/+$/, '') !== known.base_url || kind !== known.kind)) {
    throw new BerthError(
      'conflict',
      `${known.name} is already at ${known.base_url}, as ${known.kind}. Choose another name, or change it with \`berth provider set\`.`,
    );
  }
  const saved = await saveProvider(client, name, known, options);
  try {
    return await work(saved.name);
  } catch (error) {
    if (!known) await client.providers.delete(saved.name);
    throw error;
  }
}

async function findProvider(client: Client, name: string): Promise<Provider | undefined> {
  return (await client.providers.list()).providers.find((each) => each.name === name.toLowerCase());
}

async function saveProvider(
  client: Client,
  name: string,
  known: Provider | undefined,
  options: ProviderOptions,
): Promise<Provider> {
  const preset = PROVIDER_PRESETS.find((each) => each.name === name.toLowerCase());
  const base_url = options.address ?? known?.base_url ?? preset?.base_url;
  if (!base_url) {
    throw new BerthError(
      'invalid_input',
      `There is no provider ${JSON.stringify(name)}. Give its --address, or name one of ${PRESET_NAMES}.`,
    );
  }
  const kind = options.kind ?? known?.kind ?? preset?.kind ?? 'openai';
  const asks = options.askKey || (preset?.needs_key && !known?.has_key);
  if (known && !asks && base_url === known.base_url && kind === known.kind) return known;
  const key = asks ? await hiddenInput(`API key for ${name} (not shown): `) : undefined;
  return client.providers.set(name, { kind, base_url, key });
}
