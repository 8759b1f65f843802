import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Client } from '../../client/index.ts';
import { wallClock } from '../../core/wall-clock.ts';
import type { Schedule, ScheduleInput, ScheduleRun } from '../../schedules/schedule.ts';
import { describeRun } from '../../schedules/wording.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { EXIT, printable, show, table } from '../output.ts';

const POLL_MS = 300;
const EXAMPLES = `
Examples:
  berth schedule add --cron '0 3 * * *' --command './tidy.sh'
  berth schedule add --cron '30 7 * * mon-fri' --prompt 'Sum up what changed in shared/Family'
  berth schedule add --at '2027-01-31 09:00' --prompt 'Draft the monthly report'`;

export function addScheduleCommands(program: Command): void {
  const group = program
    .command('schedule')
    .description('run a command or a prompt later, or again and again');
  const verb = (usage: string, description: string): Command =>
    group.command(usage).description(description).addOption(userOption());

  withFields(verb('add', 'make one'))
    .addHelpText('after', EXAMPLES)
    .action(async (_, command: Command) =>
      told(command, 'Added', await connectAsUser(command).schedules.create(fieldsOf(command))),
    );

  verb('list', 'list them').action(async (_, command: Command) => {
    const result = await connectAsUser(command).schedules.list();
    const rows = result.schedules.map(({ id, name, description, state, next_at, last_run }) => ({
      id,
      name,
      when: description,
      next: next_at ? wallClock(next_at, result.time_zone) : state,
      last: last_run?.state ?? '',
    }));
    const listing = table(rows, 'There are none yet. Make one with `berth schedule add`.');
    show(command, result, `${listing}\nThe time zone is ${result.time_zone}.`);
  });

  verb('show <id>', 'show one, with its last runs')
    .option('--all', 'with the output of every run, and not only the last')
    .action(async (id: string, { all }: { all?: boolean }, command: Command) => {
      const { schedules } = connectAsUser(command);
      const [schedule, { runs }] = await Promise.all([schedules.get(id), schedules.runs(id)]);
      const last = runs.find(({ state }) => state === 'succeeded' || state === 'failed');
      const lines = runs.map((run) => report(run, schedule.time_zone, all || run === last));
      const task = indented(schedule.command ?? schedule.prompt ?? '');
      const words = [summary(schedule), task, '', lines.join('\n') || 'It has not run yet.'];
      show(command, { ...schedule, runs }, words.join('\n'));
    });

  withFields(verb('change <id>', 'change what you name, and keep the rest')).action(
    async (id: string, _, command: Command) =>
      told(command, 'Changed', await connectAsUser(command).schedules.update(id, fieldsOf(command))),
  );

  verb('pause <id>', 'start no more runs').action(async (id: string, _, command: Command) =>
    told(command, 'Paused', await connectAsUser(command).schedules.update(id, { paused: true })),
  );

  verb('resume <id>', 'go on from its next time').action(async (id: string, _, command: Command) =>
    told(command, 'Resumed', await connectAsUser(command).schedules.update(id, { paused: false })),
  );

  verb('run <id>', 'run it now, and show the result')
    .option('--no-wait', 'return once it has begun')
    .action(async (id: string, { wait }: { wait: boolean }, command: Command) => {
      const { schedules } = connectAsUser(command);
      const { time_zone } = await schedules.get(id);
      const begun = await schedules.run(id);
      const run = wait ? await ending(schedules, id, begun) : begun;
      show(command, run, report(run, time_zone, true));
      if (wait && run.state !== 'succeeded') process.exitCode = EXIT.refused;
    });

  verb('stop <id>', 'end the run that is going').action(async (id: string, _, command: Command) =>
    told(command, 'Not running now:', await connectAsUser(command).schedules.stop(id)),
  );

  verb('delete <id>', 'delete it, with its results').action(async (id: string, _, command: Command) =>
    show(command, await connectAsUser(command).schedules.delete(id), `Deleted ${id}.`),
  );

  program
    .command('time-zone [zone]')
    .description("show or set a person's time zone, such as Europe/Rome; `default` is the box's")
    .addOption(userOption())
    .action(async (zone: string | undefined, _, command: Command) => {
      const { timeZone } = connectAsUser(command);
      const choice = await (zone === undefined
        ? timeZone.get()
        : timeZone.set(zone.toLowerCase() === 'default' ? null : zone));
      const { time_zone, chosen } = choice;
      show(
        command,
        choice,
        `${time_zone}${chosen ? '' : " (the box's)"}: ${wallClock(Date.now(), time_zone)}`,
      );
    });
}

function withFields(command: Command): Command {
  return command
    .option('--command <line>', 'a bash command to run')
    .option('--prompt <text>', 'or a message for an agent')
    .option('--cron <expression>', "when to repeat, in the person's time zone")
    .option('--at <time>', 'or when to run once: "2027-01-31 09:00", or +30m, +2h, +1d')
    .option('--name <title>', 'what to call it')
    .option('--workdir <folder>', 'where a command starts (default: the home)')
    .option('--timeout <seconds>', 'how long a command may take (default 600)', Number)
    .option('--agent <id>', 'who answers a prompt')
    .option('--project <path>', 'the project that a prompt is about');
}

function fieldsOf(command: Command): ScheduleInput {
  const { user, ...fields } = command.opts();
  return fields;
}

async function ending(schedules: Client['schedules'], id: string, begun: ScheduleRun): Promise<ScheduleRun> {
  let run = begun;
  while (run.state === 'running' || run.state === 'waiting') {
    const before = run.state;
    await sleep(POLL_MS);
    run = (await schedules.runs(id)).runs.find((each) => each.id === begun.id) ?? {
      ...run,
      state: 'interrupted',
    };
    if (run.state === 'waiting' && before !== 'waiting')
      console.error('It waits for approval: see `berth approval list`.');
  }
  return run;
}

function told(command: Command, verb: string, schedule: Schedule): void {
  show(command, schedule, `${verb} ${summary(schedule)}`);
}

function summary({ id, name, description, time_zone, state, problem, next_at }: Schedule): string {
  const next = next_at ? `Next: ${wallClock(next_at, time_zone)}.` : `It is ${state}. ${problem ?? ''}`;
  return `${id} (${printable(name)})\n${description}, ${time_zone}. ${printable(next.trim())}`;
}

function report(run: ScheduleRun, zone: string, whole: boolean): string {
  const conversation = run.conversation ? ` Conversation: ${run.conversation}` : '';
  const line = printable(describeRun(run, zone)) + conversation;
  return whole && run.output ? `${line}\n${indented(run.output)}` : line;
}

function indented(text: string): string {
  const lines = text.trimEnd().replaceAll('\t', '  ').split(/\r?\n/);
  return lines.map((line) => `  ${printable(line)}`).join('\n');
}
