import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Berth } from '../../test/support/berth.ts';
import { docker } from './callers.ts';
import { chatBenchmarks } from './chat.ts';
import { commandBenchmarks } from './commands.ts';
import { fileBenchmarks } from './files.ts';
import { mcpBenchmarks } from './mcp.ts';
import { format } from './measure.ts';
import { memoryBenchmarks } from './memory.ts';
import { scaleBenchmarks } from './scale.ts';
import { skillBenchmarks } from './skills.ts';
import { terminalBenchmarks } from './terminals.ts';
import { textBenchmarks } from './text.ts';

const GROUPS = {
  commands: commandBenchmarks,
  files: fileBenchmarks,
  text: textBenchmarks,
  memory: memoryBenchmarks,
  skills: skillBenchmarks,
  mcp: mcpBenchmarks,
  terminals: terminalBenchmarks,
  chat: chatBenchmarks,
};

const { values, positionals: asked } = parseArgs({
  allowPositionals: true,
  options: { users: { type: 'string', default: '200' }, registered: { type: 'string', default: '2000' } },
});
const sizes = { awake: Number(values.users), registered: Number(values.registered) };
const unknown = asked.filter((name) => name !== 'scale' && !(name in GROUPS));
if (unknown.length > 0 || !Object.values(sizes).every((size) => Number.isInteger(size) && size > 1)) {
  throw new Error(
    `Usage: npm run bench -- [${Object.keys(GROUPS).join(' | ')} | scale [--users 200] [--registered 2000]]`,
  );
}

const versions = (await docker('version', '--format={{.Client.Version}}, engine {{.Server.Version}}')).trim();
console.log(`${cpus().length} x ${cpus()[0]?.model}; Node ${process.version}; docker client ${versions}\n`);

for (const [name, benchmarks] of Object.entries(GROUPS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  const berth = new Berth();
  try {
    for await (const row of benchmarks(await berth.start())) console.log(format(row));
  } finally {
    await berth.destroy();
  }
}

// It takes far longer than the rest, so it runs only when named.
if (asked.includes('scale')) for await (const line of scaleBenchmarks(sizes)) console.log(line);
