import type { Status } from '../../http/routes/status.ts';
import type { User } from '../../policy/principal.ts';
import type { Computer } from '../../runtime/computer.ts';
import { failure, type Verdict } from '../../runtime/doctor/findings.ts';

type Computers = ReadonlyMap<string, Computer>;

const NAMED = 5;

export function census(users: User[], computers: Computers): Pick<Status, 'users' | 'computers'> {
  const active = users.filter((user) => user.active);
  const theirs = active.flatMap(({ id }) => computers.get(id) ?? []);
  const awake = theirs.filter(({ power }) => power.up).length;
  const failing = theirs.filter(isFailing).length;
  return {
    users: { active: active.length, deactivated: users.length - active.length },
    computers: {
      awake,
      asleep: active.length - awake - failing,
      failing,
      restart_pending: theirs.filter(({ upkeep }) => upkeep.waiting).length,
      sandboxes_awake: [...computers.values()].filter(({ power }) => power.up).length - awake,
    },
  };
}

export function checkComputers(users: User[], computers: Computers): Verdict | undefined {
  const failing = users.flatMap(({ id, username, active }) => {
    const computer = computers.get(id);
    return active && computer && isFailing(computer)
      ? { username, cause: computer.upkeep.failure?.message }
      : [];
  });
  const [first] = failing;
  if (!first) return undefined;
  const names = failing.slice(0, NAMED).map(({ username }) => username);
  const more = failing.length > NAMED ? ` and ${failing.length - NAMED} more` : '';
  return failure(
    `These people's computers do not start: ${names.join(', ')}${more}.\n${first.cause}`,
    `mend that cause, then run \`berth computer ensure --user ${first.username}\`.`,
  );
}

function isFailing(computer: Computer): boolean {
  return computer.upkeep.failure !== undefined && !computer.power.up;
}
