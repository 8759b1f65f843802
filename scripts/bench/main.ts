import { cpus } from 'node:os';
import { Berth } from '../../test/support/berth.ts';
import { docker } from './callers.ts';
import { chatBenchmarks } from './chat.ts';
import { commandBenchmarks } from './commands.ts';
import { fileBenchmarks } from './files.ts';
import { mcpBenchmarks } from './mcp.ts';
import { format } from './measure.ts';
import { memoryBenchmarks } from './memory.ts';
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

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !(name in GROUPS));
if (unknown.length > 0) throw new Error(`Usage: npm run bench -- [${Object.keys(GROUPS).join(' | ')}]`);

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
