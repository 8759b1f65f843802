import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { show, table } from '../output.ts';

interface Options {
  path?: string;
  timeout?: number;
  subcommand?: string[];
  anyArguments?: boolean;
  variable?: string[];
  hostVariable?: string;
  denyFlag?: string[];
}

export function addBinaryCommands(secret: Command): void {
  const binary = secret.command('binary').description('choose the programs that may be given a secret');

  binary
    .command('list')
    .description('list them')
    .action(async () => {
      const result = await connect(binary).secrets.binaries.list();
      const rows = result.binaries.map(({ name, path, timeout, subcommands }) => ({
        name,
        path,
        timeout: `${timeout} s`,
        subcommands: subcommands?.join(', ') ?? '(any arguments)',
      }));
      show(binary, result, table(rows, ''));
    });

  binary
    .command('set <name>')
    .description('register a program of the image, or change one; each list replaces the last')
    .option('--path <path>', 'its absolute path')
    .option('--timeout <seconds>', 'how long a run may take', Number)
    .option('--subcommand <words>', "what its arguments may begin with, such as 'pr list'", listed)
    .option('--any-arguments', 'for a program that has no subcommands')
    .option('--variable <name>', 'the variables from which it reads its secrets', listed)
    .option('--host-variable <name>', 'the variable from which it reads its host')
    .option('--deny-flag <flag>', 'flags that print the secret or choose another host', listed)
    .action(async (name: string, options: Options) => {
      const saved = await connect(binary).secrets.binaries.set(name, {
        path: options.path,
        timeout: options.timeout,
        subcommands: options.anyArguments ? null : options.subcommand,
        variables: options.variable,
        host_variable: options.hostVariable,
        denied_flags: options.denyFlag,
      });
      show(binary, saved, `${name} runs ${saved.path}, for at most ${saved.timeout} seconds.`);
    });

  binary
    .command('delete <name>')
    .description('remove one, or undo the changes to git, gh or psql')
    .action(async (name: string) =>
      show(binary, await connect(binary).secrets.binaries.delete(name), `Removed your settings for ${name}.`),
    );
}

/** An option that may be repeated, or hold several values with commas between them. */
export function listed(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').flatMap((item) => item.trim() || [])];
}
