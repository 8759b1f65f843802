import { Argument, type Command, InvalidArgumentError } from 'commander';
import type { ApiKey } from '../../accounts/keys.ts';
import type { Client } from '../../client/index.ts';
import { SNIPPETS, type SnippetName } from '../../client/snippets.ts';
import { BerthError } from '../../core/errors.ts';
import { isLoopback, type OwnAddress } from '../../core/own-address.ts';
import { connect } from '../connect.ts';
import { show, wantsJson } from '../output.ts';

interface Options {
  user?: string;
  name?: string;
  address?: string;
  replace?: boolean;
}

export function addConnectCommand(program: Command): void {
  const command = program
    .command('connect')
    .description('make a key for a chat app or an editor, and print its settings')
    .addArgument(new Argument('<app>').choices(Object.keys(SNIPPETS)))
    .option(
      '-u, --user <username>',
      "for an app with no users of its own: whose computer; a personal key's own by default",
    )
    .option('--name <name>', 'another name, for a second installation of the same app')
    .option('--address <url>', 'where the app finds Berth, if you know better', origin)
    .option('--replace', 'revoke the earlier keys of this name')
    .action(async (app: SnippetName, { user, name = app, address, replace }: Options) => {
      const { hasUsers, place, settings } = SNIPPETS[app];
      const client = connect(command);
      if (hasUsers && user !== undefined) {
        throw new BerthError(
          'invalid_input',
          `Each user of ${app} gets a computer of their own, so leave out --user. To keep one home, see \`berth app link\`.`,
        );
      }
      if (!hasUsers && user === undefined && !(await client.me()).user)
        throw new BerthError('invalid_input', `Say whose computer ${app} works on, with --user <username>.`);

      const own = await client.address();
      const url = address ?? remoteUrl(command) ?? own.url ?? own.local_url;
      // An app's key is nobody's, or a call that names no user would land in its maker's home.
      const made = await client.keys.create(
        hasUsers ? { name, user: null, scopes: ['act_for_users'] } : { name, user },
      );
      const revoked = replace ? await revokeEarlier(client, made) : [];
      const warning = hasUsers && !address && isLoopback(url) ? outOfReach(own) : null;
      const snippet = settings(url, made.key);

      // The settings alone go to standard output, so that they can be sent to a file.
      const tell = (words: string): unknown => wantsJson(command) || console.error(words);
      tell(`${place}\n`);
      show(
        command,
        { app: made.app, url, key: made.key, key_id: made.id, snippet, warning, revoked },
        snippet,
      );
      tell(`\nThe key is not shown again.${revoked.length > 0 ? ` Revoked ${revoked.join(', ')}.` : ''}`);
      if (warning) tell(`\n${warning}`);
    });
}

function outOfReach({ local_url, possible_url }: OwnAddress): string {
  const { port } = new URL(local_url);
  return (
    'Berth can be reached only on loopback, so an app in a container cannot use this address, unless it is on the\n' +
    'host network. Put "host: 0.0.0.0" in berth.yaml in the data folder, which opens Berth to your network, and restart\n' +
    `Berth. Then use ${possible_url ?? `http://<this box's address>:${port}`} in place of ${local_url}; the key stays good.`
  );
}

/** An address that has just worked from another machine. */
function remoteUrl(command: Command): string | undefined {
  const named: string | undefined = command.optsWithGlobals().url || process.env.BERTH_URL;
  return named && !isLoopback(named) ? new URL(named).origin : undefined;
}

async function revokeEarlier({ keys }: Client, made: ApiKey): Promise<string[]> {
  const earlier = (await keys.list()).keys.filter(
    (key) =>
      key.id !== made.id &&
      key.app === made.app &&
      key.user === made.user &&
      String(key.scopes) === String(made.scopes),
  );
  for (const { id } of earlier) await keys.revoke(id);
  return earlier.map(({ id }) => id);
}

function origin(text: string): string {
  if (/^https?:\/\/[^/]+\/?$/.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError('Expected an address such as http://berth:7420.');
}
