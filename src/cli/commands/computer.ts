import { Argument, type Command } from 'commander';
import { connectAsUser, userOption } from '../connect.ts';
import { show } from '../output.ts';

export function addComputerCommands(program: Command): void {
  const computer = program.command('computer').description("see and repair one person's container");

  computer
    .command('status', { isDefault: true })
    .description('show its state, and any change that waits for its processes')
    .addOption(userOption())
    .action(async (_, command: Command) => {
      const status = await connectAsUser(command).runtime.status();
      const pending = status.pending.map(
        ({ reason, deadline }) => `Pending, until ${deadline} at most: ${reason}.`,
      );
      show(
        command,
        status,
        [
          `${status.container} is ${status.asleep ? 'asleep' : status.state} (${status.image}).`,
          ...(status.always_awake ? ['It is always awake.'] : []),
          `Profile ${status.profile}, network ${status.network.mode}. ${status.network.problem ?? ''}`.trim(),
          ...pending,
        ].join('\n'),
      );
    });

  computer
    .command('always-awake')
    .description('keep it from sleeping when it is idle, or let it sleep again')
    .addArgument(new Argument('<choice>').choices(['on', 'off']))
    .addOption(userOption())
    .action(async (choice: string, _, command: Command) => {
      const status = await connectAsUser(command).runtime.update({ always_awake: choice === 'on' });
      show(
        command,
        status,
        status.always_awake ? 'The computer is always awake.' : 'The computer may sleep when it is idle.',
      );
    });

  const verbs = {
    ensure: 'bring it in line with what it should be, as a login does',
    recreate: 'replace it now; its processes end, and the home stays',
  };
  for (const verb of ['ensure', 'recreate'] as const) {
    computer
      .command(verb)
      .description(verbs[verb])
      .addOption(userOption())
      .action(async (_, command: Command) => {
        const result = await connectAsUser(command).runtime[verb]();
        const why = result.reasons.length > 0 ? `: ${result.reasons.join('; ')}` : '';
        show(command, result, `${result.container} was ${result.action}${why}.`);
      });
  }
}
