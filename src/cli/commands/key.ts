import { type Command, InvalidArgumentError } from 'commander';
import { BerthError } from '../../core/errors.ts';
import { SCOPES, type Scope } from '../../core/roles.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, timestamp } from '../../core/time.ts';
import { connect } from '../connect.ts';
import { show, table, wantsJson } from '../output.ts';

interface KeyOptions {
  user?: string;
  scope?: Scope[];
  app?: string;
  expires?: string;
}

const UNITS_MS: Record<string, number> = { m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

export function addKeyCommands(program: Command): void {
  const key = program.command('key').description('make and revoke API keys');

  key
    .command('add <name>')
    .description('make a key and print it, this once')
    .option('-u, --user <username>', 'whose key it is')
    .option('--scope <scope>', `beyond being its owner: ${SCOPES.join(', ')}; may be repeated`, addScopes)
    .option('--app <app>', 'with act_for_users: whose users it reaches (default: its name)')
    .option('--expires <when>', 'after a time such as 30m, 12h or 90d, or on a date (default: never)', expiry)
    .action(async (name: string, { user, scope, app, expires }: KeyOptions) => {
      const made = await connect(key).keys.create({ name, user, scopes: scope, app, expires_at: expires });
      // The key alone goes to standard output, so that KEY=$(berth key add …) works.
      show(key, made, made.key);
      if (!wantsJson(key) && process.stdout.isTTY) console.error('Keep it safe: it is not shown again.');
    });

  key
    .command('list')
    .description('list keys')
    .option('--reaching', "list the keys that can open this key's owner's files, whoever holds them")
    .action(async ({ reaching }: { reaching?: boolean }) => {
      const client = connect(key);
      // The daemon would advise --user, but acting for somebody does not show their keys.
      if (reaching && !(await client.me()).user)
        throw new BerthError(
          'invalid_input',
          "--reaching needs a person's own key. Set BERTH_API_KEY to it.",
        );
      const result = await client.keys[reaching ? 'reaching' : 'list']();
      const rows = result.keys.map(({ id, name, user, scopes, made_by, created_at, expires_at }) => ({
        id,
        name,
        user: user ?? '-',
        scopes: scopes.join(',') || '-',
        'made by': made_by,
        created: created_at.slice(0, 10),
        expires: expires_at?.slice(0, 10) ?? 'never',
      }));
      show(
        key,
        result,
        table(rows, 'There are no keys yet. Make one with `berth key add <name> --user <username>`.'),
      );
    });

  key
    .command('revoke <id>')
    .description('revoke a key, by the id that `list` shows')
    .action(async (id: string) => show(key, await connect(key).keys.revoke(id), `Revoked ${id}.`));
}

function expiry(when: string): string {
  if (/^\d{4}-\d\d-\d\d/.test(when)) return when;
  const [, amount, unit = ''] = /^(\d{1,5})([mhd])$/.exec(when.toLowerCase()) ?? [];
  const unitMs = UNITS_MS[unit];
  if (!unitMs)
    throw new InvalidArgumentError('Expected a time such as 30m, 12h or 90d, or a date such as 2027-01-31.');
  return timestamp(Number(amount) * unitMs);
}

function addScopes(names: string, earlier: Scope[] = []): Scope[] {
  const scopes = names.split(',').map((name) => {
    const scope = SCOPES.find((each) => each === name);
    if (!scope) throw new InvalidArgumentError(`Expected one of ${SCOPES.join(', ')}.`);
    return scope;
  });
  return [...earlier, ...scopes];
}
