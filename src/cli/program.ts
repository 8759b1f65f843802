import { Command } from 'commander';
import { VERSION } from '../core/package.ts';
import { addAppCommands } from './commands/app.ts';
import { addApprovalCommands } from './commands/approval.ts';
import { addAuditCommand } from './commands/audit.ts';
import { addBackupCommands } from './commands/backup.ts';
import { addChatCommand } from './commands/chat.ts';
import { addComputerCommands } from './commands/computer.ts';
import { addConnectCommand } from './commands/connect-app.ts';
import { addConnectorCommands } from './commands/connector.ts';
import { addDeviceCommands } from './commands/device.ts';
import { addDiskCommands } from './commands/disk.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addExecCommand } from './commands/exec.ts';
import { addFileCommands } from './commands/file.ts';
import { addFolderCommands } from './commands/folder.ts';
import { addGroupCommands } from './commands/group.ts';
import { addImageCommands } from './commands/image.ts';
import { addInviteCommands } from './commands/invite.ts';
import { addKeyCommands } from './commands/key.ts';
import { addMcpCommand } from './commands/mcp.ts';
import { addMemoryCommands } from './commands/memory.ts';
import { addModelCommands } from './commands/model.ts';
import { addPackageCommands } from './commands/package.ts';
import { addPreviewCommand } from './commands/preview.ts';
import { addProjectCommands } from './commands/project.ts';
import { addRestoreCommand } from './commands/restore.ts';
import { addScheduleCommands } from './commands/schedule.ts';
import { addSecretCommands } from './commands/secret.ts';
import { addServeCommand } from './commands/serve.ts';
import { addServiceCommands } from './commands/service.ts';
import { addShellCommand } from './commands/shell.ts';
import { addSkillCommands } from './commands/skill.ts';
import { addSnapshotCommands } from './commands/snapshot.ts';
import { addStatusCommand } from './commands/status.ts';
import { addTrashCommands } from './commands/trash.ts';
import { addUserCommands } from './commands/user.ts';
import { EXIT } from './output.ts';

/** The same under every noun. */
const ALIASES: Record<string, string> = {
  list: 'ls',
  add: 'create',
  delete: 'rm',
  remove: 'rm',
  revoke: 'rm',
};

/** The `berth` command, with all its verbs. */
export function createProgram(): Command {
  const program = new Command('berth')
    .description("One permanent Debian container for each person's AI agent.")
    .version(VERSION)
    .option('--json', 'print the result, or the error, as JSON')
    .option('--data-dir <folder>', 'the data folder (BERTH_DATA_DIR; default ~/.local/share/berth)')
    .option('--url <address>', "another box's daemon (BERTH_URL), with the key in BERTH_API_KEY")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride()
    .addHelpText(
      'after',
      `
First steps:
  berth serve
  berth user add alice
  berth exec --user alice -- python3 --version

Exit codes: 0 done, ${EXIT.refused} refused or failed, ${EXIT.usage} bad usage, ${EXIT.unreachable} no daemon or no engine.`,
    );

  addServeCommand(program);
  addUserCommands(program);
  addInviteCommands(program);
  addDeviceCommands(program);
  addKeyCommands(program);
  addConnectCommand(program);
  addAppCommands(program);
  addChatCommand(program);
  addExecCommand(program);
  addShellCommand(program);
  addPreviewCommand(program);
  addFileCommands(program);
  addFolderCommands(program);
  addProjectCommands(program);
  addTrashCommands(program);
  addSnapshotCommands(program);
  addBackupCommands(program);
  addRestoreCommand(program);
  addDiskCommands(program);
  addComputerCommands(program);
  addModelCommands(program);
  addMemoryCommands(program);
  addSkillCommands(program);
  addGroupCommands(program);
  addApprovalCommands(program);
  addAuditCommand(program);
  addPackageCommands(program);
  addScheduleCommands(program);
  addSecretCommands(program);
  addConnectorCommands(program);
  addMcpCommand(program);
  addImageCommands(program);
  addStatusCommand(program);
  addDoctorCommand(program);
  addServiceCommands(program);
  addAliases(program);
  return program;
}

function addAliases(parent: Command): void {
  for (const verb of parent.commands) {
    const alias = ALIASES[verb.name()];
    if (alias) verb.alias(alias);
    addAliases(verb);
  }
}
