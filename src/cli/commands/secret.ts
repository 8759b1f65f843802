import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { findDataFolder } from '../../core/data-folder.ts';
import { decodeFile } from '../../core/encoding.ts';
import { BerthError } from '../../core/errors.ts';
import type { Grant, NewSecret, SecretSummary } from '../../secrets/secret.ts';
import { confirm } from '../confirm.ts';
import { connect, connectAsUser, userOption } from '../connect.ts';
import { hiddenInput } from '../hidden-input.ts';
import { show, table } from '../output.ts';
import { addBinaryCommands, listed } from './secret-binary.ts';

interface GrantOptions {
  for?: string[];
  host?: string[];
  agent?: string[];
  username?: string;
  hostKeys?: string;
}

export function addSecretCommands(program: Command): void {
  const secret = program.command('secret').description("keep a person's variables, tokens and keys");
  const verb = (usage: string, description: string): Command =>
    secret.command(usage).description(description).addOption(userOption());

  withGrantOptions(verb('set <name>', 'store a value, from a prompt or standard input'))
    .option('--plain', 'a variable that all their commands see')
    .addHelpText(
      'after',
      `
Examples:
  berth secret set GITHUB_TOKEN --for git,gh --host github.com
  berth secret set DEPLOY_KEY --for git --host git.example.com --host-keys known_hosts < id_ed25519
  berth secret set DEMO_API_KEY --plain`,
    )
    .action(async (name: string, options: GrantOptions & { plain?: boolean }, command: Command) => {
      const client = connectAsUser(command);
      const kind = kindOf(name, options);
      const value = await hiddenInput(`Value of ${name} (not shown): `);
      const saved = await client.secrets.set(name, { ...kind, value });
      show(command, saved, described(saved));
    });

  withGrantOptions(
    verb('grant <name>', 'change who may use a secret, and where; each list replaces the last'),
  ).action(async (name: string, options: GrantOptions, command: Command) => {
    const saved = await connectAsUser(command).secrets.grant(name, grantOf(options));
    show(command, saved, described(saved));
  });

  verb('list', 'list them, without their values').action(async (_, command: Command) => {
    const result = await connectAsUser(command).secrets.list();
    const rows = result.secrets.map(({ name, kind, binaries, hosts, agents }) => ({
      name,
      kind,
      for: binaries?.join(',') ?? '-',
      hosts: hosts?.join(',') ?? '-',
      agents: agents?.join(',') || '-',
    }));
    show(command, result, table(rows, 'There are none yet. Add one with `berth secret set`.'));
  });

  verb('reveal <name>', 'print a value; needs a key of your own with the approve scope').action(
    async (name: string, _, command: Command) => {
      const revealed = await connectAsUser(command).secrets.reveal(name);
      show(command, revealed, revealed.value);
    },
  );

  verb('delete <name>', 'delete one, and end the runs that have it').action(
    async (name: string, _, command: Command) =>
      show(command, await connectAsUser(command).secrets.delete(name), `Deleted ${name}.`),
  );

  addBinaryCommands(secret);
  addMasterKeyCommands(secret);
}

function addMasterKeyCommands(secret: Command): void {
  secret
    .command('rotate-key')
    .description('replace the master key in its file')
    .action(async () =>
      show(
        secret,
        await connect(secret).secrets.rotateKey(),
        'The master key is new. Back up its file again.',
      ),
    );

  secret
    .command('forget-all')
    .description(
      "when the master key is lost: delete everybody's values and the providers' keys, with Berth stopped",
    )
    .option('-y, --yes', 'do not ask')
    .action(async (options: { yes?: boolean }, command: Command) => {
      await confirm(
        "Delete everybody's variables and secrets, and the keys of model providers, for good? " +
          'Conversations so far stay unreadable unless the master key is found.',
        options,
      );
      const { forgetSecrets } = await import('../../daemon/forget-secrets.ts');
      const deleted = forgetSecrets(findDataFolder(command.optsWithGlobals().dataDir));
      show(
        command,
        { deleted },
        `Deleted ${deleted} variables and secrets, and the keys of model providers. Berth can start again.\n` +
          '`berth connector list` then shows which connectors must be set again.\n' +
          "Set the providers' keys with `berth provider set NAME --ask-key`. Earlier conversations are kept, but only the lost key opens them.",
      );
    });
}

function withGrantOptions(command: Command): Command {
  return command
    .option('--for <binary>', 'the programs that may use it: git, gh, psql, or connector', listed)
    .option(
      '--host <host>',
      'the hosts that it may go to, with the port if that is not the usual one',
      listed,
    )
    .option(
      '--agent <agent>',
      "the agents that may use it, or '*' (at first: the builtin chat agents)",
      listed,
    )
    .option('--username <name>', 'the account that goes with a token or a password')
    .option('--host-keys <file>', "for an SSH key: a file of the server's public keys");
}

/** Neither kind is the default: a token that became a plain variable by mistake would be in the agent's hands. */
function kindOf(name: string, options: GrantOptions & { plain?: boolean }): WithoutValue<NewSecret> {
  if (name.includes('=')) {
    throw new BerthError(
      'invalid_input',
      'Give the name alone. The value comes from a prompt or standard input.',
    );
  }
  const grant = grantOf(options);
  const { binaries, hosts } = grant;
  if (options.plain && Object.values(grant).every((value) => value === undefined))
    return { kind: 'variable' };
  if (!options.plain && binaries && hosts) return { kind: 'sensitive', ...grant, binaries, hosts };
  throw new BerthError(
    'invalid_input',
    'Give either --for and --host, for a secret that the agent never sees, or --plain, for a variable that it does.',
  );
}

type WithoutValue<Each> = Each extends unknown ? Omit<Each, 'value'> : never;

function grantOf({ for: binaries, host, agent, username, hostKeys }: GrantOptions): Partial<Grant> {
  const text = hostKeys === undefined ? undefined : (decodeFile(readFileSync(hostKeys)) ?? '');
  const host_keys = text?.split(/[\r\n]+/).filter((line) => !/^\s*(#|$)/.test(line));
  return { binaries, hosts: host, agents: agent, username, host_keys };
}

function described({ name, binaries, hosts, agents }: SecretSummary): string {
  if (!binaries) return `${name} is set for every new command.`;
  return `${name} is for ${binaries.join(', ')} at ${hosts?.join(', ')}. Agents: ${agents?.join(', ') || 'none'}.`;
}
