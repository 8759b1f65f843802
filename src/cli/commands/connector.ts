import type { Command } from 'commander';
import { definitionIn } from '../../client/mcp-servers.ts';
import type { ConnectorStatus } from '../../connectors/status.ts';
import { BerthError } from '../../core/errors.ts';
import { connect, connectAsUser, userOption } from '../connect.ts';
import { readDefinition } from '../definition-file.ts';
import { EXIT, printable, show, table, wantsJson } from '../output.ts';

const EXAMPLES = `
Examples:
  echo '{command: mcp-server-time, dependencies: [pip:mcp-server-time]}' | berth connector set time -
  berth connector set github mcp.json    # a file with "mcpServers", as other MCP clients take`;

export function addConnectorCommands(program: Command): void {
  const group = program.command('connector').description("add MCP servers' tools to people's agents");
  const verb = (usage: string, description: string): Command =>
    group.command(usage).description(description).addOption(userOption());

  group
    .command('set <name> <file>')
    .description('add or replace one from a YAML or JSON file, or from standard input with -')
    .option('--dependency <spec...>', 'packages to install for it, such as npm:some-server')
    .addHelpText('after', EXAMPLES)
    .action(async (name: string, file: string, { dependency }: { dependency?: string[] }) => {
      const definition = definitionIn(await readDefinition(file), name);
      if (dependency) definition.dependencies = [definition.dependencies ?? [], dependency].flat();
      const saved = await connect(group).connectors.set(name, definition);
      show(group, saved, `Saved. Each member turns it on with: berth connector on ${saved.name}`);
    });

  group
    .command('delete <name>')
    .description('remove one for everybody')
    .action(async (name: string) =>
      show(group, await connect(group).connectors.delete(name), `Deleted ${name}.`),
    );

  verb('list', 'list them').action(async (_, command: Command) => {
    const result = await connectAsUser(command).connectors.list();
    const rows = result.connectors.map(({ name, kind, on, tools, problem, last_error, description }) => ({
      name,
      kind,
      on: on ? `yes, ${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}` : 'no',
      notes: problem ?? (last_error ? `See berth connector status ${name}` : description),
    }));
    show(command, result, table(rows, 'There are none yet. An admin adds one with `berth connector set`.'));
  });

  verb('status <name>', 'show its tools and its last error').action(
    async (name: string, _, command: Command) => {
      const status = await connectAsUser(command).connectors.get(name);
      show(command, status, described(status));
    },
  );

  verb('on <name>', 'install what it needs, start it and read its tools').action(
    async (name: string, _, command: Command) => {
      const onProgress = (line: string): unknown => wantsJson(command) || console.error(printable(line));
      const status = await connectAsUser(command).connectors.turnOn(name, { onProgress });
      show(command, status, described(status));
    },
  );

  verb('off <name>', 'end it, and take its tools away').action(async (name: string, _, command: Command) =>
    show(command, await connectAsUser(command).connectors.turnOff(name), `${name} is off.`),
  );

  verb('call <tool> [arguments]', 'try one of its tools, with a JSON object of arguments').action(
    async (tool: string, input: string | undefined, _, command: Command) => {
      const result = await connectAsUser(command).connectors.call(tool, argumentsIn(input));
      show(command, result, result.data?.content ?? result.text);
      if (result.data?.is_error) process.exitCode = EXIT.refused;
    },
  );
}

function argumentsIn(text = '{}'): object {
  try {
    return JSON.parse(text);
  } catch {
    throw new BerthError(
      'invalid_input',
      `The arguments are not JSON. Write them as in '{"name": "value"}'.`,
    );
  }
}

function described(status: ConnectorStatus): string {
  const { name, on, state, host, needs, tools, left_out, problem, last_error } = status;
  const lines = [
    `${name} is ${on ? `on and ${state}` : 'off'}.`,
    problem,
    host && `Server: ${host}`,
    needs.length > 0 && `It is given your: ${needs.join(', ')}`,
    on && `Tools: ${tools.join(', ') || 'none'}`,
    ...left_out.map((reason) => `Left out: ${reason}`),
    ...(last_error ? `Last error, at ${last_error.at}: ${last_error.message}`.split('\n') : []),
  ];
  return lines.flatMap((line) => (line ? printable(line) : [])).join('\n');
}
