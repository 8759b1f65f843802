import { type Command, InvalidArgumentError } from 'commander';
import { SCOPES, type Scope } from '../../core/roles.ts';
import { connect } from '../connect.ts';
import { show, table, wantsJson } from '../output.ts';

export function addKeyCommands(program: Command): void {
  const key = program.command('key').description('make and revoke API keys');

  key
    .command('add <name>')
    .alias('create')
    .description('make a key and print it, this once')
    .option('-u, --user <username>', 'whose key it is')
    .option('--scope <scope>', `beyond being its owner: ${SCOPES.join(', ')}; may be repeated`, addScopes)
    .option('--app <app>', 'with act_for_users: whose users it reaches (default: its name)')
    .action(async (name: string, { user, scope, app }: { user?: string; scope?: Scope[]; app?: string }) => {
      const made = await connect(key).keys.create({ name, user, scopes: scope, app });
      // The key alone goes to standard output, so that KEY=$(berth key add …) works.
      show(key, made, made.key);
      if (!wantsJson(key) && process.stdout.isTTY) console.error('Keep it safe: it is not shown again.');
    });

  key
    .command('list')
    .alias('ls')
    .description('list keys')
    .action(async () => {
      const result = await connect(key).keys.list();
      const rows = result.keys.map(({ id, name, user, scopes, created_at }) => ({
        id,
        name,
        user: user ?? '-',
        scopes: scopes.join(',') || '-',
        created: created_at.slice(0, 10),
      }));
      show(
        key,
        result,
        table(rows, 'There are no keys yet. Make one with `berth key add <name> --user <username>`.'),
      );
    });

  key
    .command('revoke <id>')
    .alias('rm')
    .description('revoke a key, by the id that `list` shows')
    .action(async (id: string) => show(key, await connect(key).keys.revoke(id), `Revoked ${id}.`));
}

function addScopes(names: string, earlier: Scope[] = []): Scope[] {
  const scopes = names.split(',').map((name) => {
    const scope = SCOPES.find((each) => each === name);
    if (!scope) throw new InvalidArgumentError(`Expected one of ${SCOPES.join(', ')}.`);
    return scope;
  });
  return [...earlier, ...scopes];
}
