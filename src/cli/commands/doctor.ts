import type { Command } from 'commander';
import { type Finding, hasFailure } from '../../runtime/doctor/findings.ts';
import { connect } from '../connect.ts';
import { describeFinding } from '../findings.ts';
import { examineHere, orAbsence } from '../no-daemon.ts';
import { EXIT, show } from '../output.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('try the data folder, the engine and a container, and say what to mend; it needs no daemon')
    .action(async (_, command: Command) => {
      const findings = await examine(command);
      show(command, { findings }, findings.map(describeFinding).join('\n'));
      if (hasFailure(findings)) process.exitCode = EXIT.refused;
    });
}

async function examine(command: Command): Promise<Finding[]> {
  // A quick question first, since the examination itself may rightly take long.
  const asked = await orAbsence(command, (signal) => connect(command).status({ signal }));
  if ('absence' in asked) return [asked.absence, ...(await examineHere(command, true))];
  const daemon: Finding = { name: 'daemon', state: 'ok', detail: `Berth ${asked.reply.version} answers.` };
  return [daemon, ...(await connect(command).doctor()).findings];
}
