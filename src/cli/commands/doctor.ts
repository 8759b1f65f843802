import type { Command } from 'commander';
import { ApiError } from '../../client/index.ts';
import type { Finding } from '../../runtime/doctor/findings.ts';
import { connect } from '../connect.ts';
import { EXIT, show } from '../output.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('try the engine, the image, the limits and the network modes, and say what to mend')
    .action(async (_, command: Command) => {
      const findings = await examine(command);
      show(command, { findings }, findings.map(describe).join('\n'));
      if (findings.some(({ state }) => state === 'failure')) process.exitCode = EXIT.refused;
    });
}

/** With no daemon, the engine is the likeliest cause, so it is asked from here. */
async function examine(command: Command): Promise<Finding[]> {
  try {
    return (await connect(command).doctor()).findings;
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 'unreachable')) throw error;
    const daemon: Finding = { name: 'daemon', state: 'failure', detail: error.message };
    if (command.optsWithGlobals().url || process.env.BERTH_URL) return [daemon];
    const { dockerEngine } = await import('../../engine/docker.ts');
    const { engineFindings, silentEngine } = await import('../../runtime/doctor/findings.ts');
    return [daemon, ...(await dockerEngine.info().then(engineFindings, (cause) => [silentEngine(cause)]))];
  }
}

function describe({ name, state, detail, fix }: Finding): string {
  const lead = `${state.padEnd(9)}${name.padEnd(18)}`;
  return lead + `${detail}${fix ? `\nFix: ${fix}` : ''}`.replaceAll('\n', `\n${' '.repeat(lead.length)}`);
}
