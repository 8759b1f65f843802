import type { Command } from 'commander';
import type { Model } from '../../chat/models/model.ts';
import type { Client } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { connect } from '../connect.ts';
import { show, table } from '../output.ts';
import { addModelAddCommand, findings, requirePassed } from './model-add.ts';
import { addProviderCommands, type ProviderOptions, usingProvider, withProviderOptions } from './provider.ts';

export function addModelCommands(program: Command): void {
  const model = program.command('model').description('choose the models of the built-in chat and of search');
  addModelAddCommand(model);

  model
    .command('list')
    .description('list those that are added')
    .action(async () => {
      const result = await connect(model).models.list();
      const rows = result.models.map((each) => ({
        id: each.id,
        provider: each.provider,
        for: each.default ? `${each.purpose} (default)` : each.purpose,
        context: String(each.context_tokens),
        takes: each.takes.join(',') || '-',
      }));
      show(model, result, table(rows, 'There are none yet. Try `berth model add ollama qwen3:8b`.'));
    });

  withProviderOptions(model.command('available <provider>'))
    .description('list what a provider offers, and add the provider if it is new')
    .action(async (provider: string, options: ProviderOptions) => {
      const client = connect(model);
      const result = await usingProvider(client, provider, options, (name) => client.providers.models(name));
      const rows = result.models.map(({ name, purpose, context_tokens, takes, calls_tools }) => ({
        name,
        for: purpose,
        context: String(context_tokens ?? '?'),
        takes: takes ? takes.join(',') || '-' : '?',
        tools: calls_tools === null ? '?' : calls_tools ? 'yes' : 'no',
      }));
      const warnings = new Set(
        result.models.flatMap(({ warning }) => (warning ? `Warning: ${warning}` : [])),
      );
      const more = result.truncated ? ['It has more.'] : [];
      show(model, result, [table(rows, `${provider} has no models yet.`), ...more, ...warnings].join('\n'));
    });

  model
    .command('test [id]')
    .description('ask a model, and say what is wrong if it fails (default: the one for chat)')
    .action(async (id: string | undefined) => {
      const client = connect(model);
      const verdict = await client.models.test(id ?? (await find(client)).id);
      requirePassed(verdict);
      show(model, verdict, findings(verdict).join('\n'));
    });

  model
    .command('default <id>')
    .description('make it the default for its purpose')
    .action(async (id: string) => {
      const client = connect(model);
      const { id: _, ...definition } = await find(client, id);
      const saved = await client.models.set(id, { ...definition, default: true });
      show(model, saved, `${id} is the default model for ${saved.purpose}.`);
    });

  model
    .command('delete <id>')
    .description('delete one; its conversations go on with the default')
    .action(async (id: string) => show(model, await connect(model).models.delete(id), `Removed ${id}.`));

  addProviderCommands(program);
  addUsageCommand(program);
}

function addUsageCommand(program: Command): void {
  program
    .command('usage')
    .description("show tokens by user and model; everybody's for an admin")
    .option('--since <date>', 'from this day in UTC, such as 2026-01-31 (default: 30 days ago)')
    .action(async (options: { since?: string }, command: Command) => {
      const result = await connect(command).usage(options);
      const rows = result.usage.map(
        ({ user, model, requests, input_tokens, cached_tokens, output_tokens }) => ({
          user,
          model,
          requests: String(requests),
          input: String(input_tokens),
          cached: String(cached_tokens),
          output: String(output_tokens),
        }),
      );
      show(command, result, table(rows, `No tokens were used since ${result.since}.`));
    });
}

async function find(client: Client, id?: string): Promise<Model> {
  const { models } = await client.models.list();
  const found = models.find((each) => (id === undefined ? each.purpose === 'chat' : each.id === id));
  if (found) return found;
  const what = id === undefined ? 'for chat' : JSON.stringify(id);
  throw new BerthError(
    'not_found',
    `There is no model ${what}. \`berth model list\` shows those that are added.`,
  );
}
