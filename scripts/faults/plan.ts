import { Random } from './random.ts';

export const FAULTS = [
  'kill-daemon',
  'kill-container',
  'remove-container',
  'break-channels',
  'fill-disk',
  'restart-engine',
  'kill-engine',
] as const;
export type Fault = (typeof FAULTS)[number];

/** The first is a project of user 0, so that renaming them moves it. The others are shared folders. */
export const SPACES = ['project', 'north', 'south', 'west'] as const;
export type Space = (typeof SPACES)[number];
export type Place = 'home' | 'memory' | Space;
export type Access = 'read' | 'write' | null;

export const PACKAGES = ['pip0', 'pip1', 'pip2', 'deb0', 'deb1', 'deb2'] as const;

type Action =
  | { kind: 'write' | 'upload' | 'append' | 'edit'; place: Place; lines: number }
  | { kind: 'command'; seconds: number }
  | { kind: 'grant' | 'revoke'; space: Space; access: Access; holding: boolean }
  | { kind: 'rename' }
  | { kind: 'install'; name: string };

/** `id` is unique, and goes into whatever the operation leaves behind. */
export type Operation = Action & { id: string; user: number };

/** Lanes run side by side, and each is one user's. So the order of what happens to a file or a right is known. */
export interface Step {
  number: number;
  fault: Fault;
  /** Has a command running when the fault comes. Theirs is the container that is killed or removed. */
  victim: number;
  lanes: Operation[][];
  /** Quick writes, which begin when `answers` operations of the lanes have ended and `delayMs` has passed. */
  bursts: Operation[][];
  answers: number;
  delayMs: number;
  /** The fault comes when this many of the quick writes have ended. */
  burstAnswers: number;
  /** Whose shells are examined afterwards. */
  examined: number[];
}

export interface Plan {
  seed: number;
  users: number;
  opening: Operation[];
  steps: Step[];
}

/** Pure. More faults add steps, and leave the first ones as they are. */
export function makePlan({ seed, users, faults }: { seed: number; users: number; faults: number }): Plan {
  const planner = new Planner(seed, users);
  const opening = planner.opening();
  return {
    seed,
    users,
    opening,
    steps: Array.from({ length: faults }, (_, index) => planner.step(index + 1)),
  };
}

// An engine takes many times longer to come back than anything else.
const LATER_DECK = [...FAULTS, ...FAULTS.slice(0, 5), ...FAULTS.slice(0, 5), ...FAULTS.slice(0, 5)];
const STEPS_PER_SHIFT = 5;

/** It plans as if everything succeeded. The model knows better, so any operation may meet a refusal. */
class Planner {
  readonly #random: Random;
  readonly #everybody: number[];
  readonly #access = new Map<string, Access>();
  readonly #installed = new Set<string>();
  #deck: Fault[];
  #made = 0;

  constructor(seed: number, users: number) {
    this.#random = new Random(seed);
    this.#everybody = this.#random.shuffle(Array.from({ length: users }, (_, user) => user));
    this.#deck = this.#random.shuffle(FAULTS);
    this.#access.set('0/project', 'write');
  }

  opening(): Operation[] {
    return this.#everybody.map((user) => this.#label(user, this.#accessChange(user, false)));
  }

  step(number: number): Step {
    const random = this.#random;
    if (this.#deck.length === 0) this.#deck = random.shuffle(LATER_DECK);
    const fault = this.#deck.pop() as Fault;
    // Two people are at their shells, and take turns with the rest, since waking a computer is what costs most.
    const first = Math.floor(number / STEPS_PER_SHIFT);
    const pair = [first, first + 1].map((place) => this.#everybody[place % this.#everybody.length]);
    const [victim, neighbour] = random.shuffle(pair) as [number, number];
    const others = random.shuffle(this.#everybody.filter((user) => !pair.includes(user)));
    const [absent, ...writers] = others as [number, ...number[]];

    const lane = (user: number, actions: Action[]): Operation[] =>
      actions.map((each) => this.#label(user, each));
    const lanes = [
      lane(victim, [this.#command(), this.#atShell(victim, false), this.#command()]),
      lane(neighbour, [this.#atShell(neighbour, true), this.#change(neighbour), this.#command()]),
      lane(absent, [random.below(4) === 0 ? { kind: 'rename' } : this.#accessChange(absent, false)]),
    ];
    const bursts = writers.slice(0, 3).map((user) =>
      lane(
        user,
        Array.from({ length: 5 }, () => this.#change(user)),
      ),
    );
    return {
      number,
      fault,
      victim,
      lanes,
      bursts,
      answers: random.below(7),
      delayMs: random.below(random.pick([20, 400])),
      burstAnswers: random.below(bursts.flat().length - 1),
      examined: [victim, neighbour, ...(random.below(5) === 0 ? [absent] : [])],
    };
  }

  /** A revocation would end the victim's container before the fault could. */
  #atShell(user: number, mayLose: boolean): Action {
    const roll = this.#random.below(10);
    if (roll === 0) return this.#install(user);
    if (roll === 1) return { kind: 'rename' };
    return mayLose && roll < 7 ? this.#accessChange(user, true) : this.#change(user);
  }

  #command(): Action {
    return { kind: 'command', seconds: this.#random.pick([0, 0, 0.1, 0.3]) };
  }

  #change(user: number): Action {
    const random = this.#random;
    const writable = SPACES.filter((space) => this.#access.get(`${user}/${space}`) === 'write');
    const place = random.pick<Place>([
      'home',
      'home',
      'memory',
      ...writable,
      ...writable,
      random.pick(SPACES),
    ]);
    const kind = random.pick(['write', 'upload', 'append', 'edit'] as const);
    return {
      kind,
      place,
      lines: random.pick(place === 'memory' || kind === 'append' ? [1, 50] : [1, 500, 20_000]),
    };
  }

  #accessChange(user: number, holding: boolean): Action {
    const space = this.#random.pick(SPACES.slice(user === 0 ? 1 : 0));
    const before = this.#access.get(`${user}/${space}`) ?? null;
    const choices: Access[] = before === null ? ['write', 'write', 'read'] : [null, null, 'read', 'write'];
    const access = this.#random.pick(choices.filter((each) => each !== before));
    this.#access.set(`${user}/${space}`, access);
    const loses = access === null || before === 'write';
    return { kind: loses ? 'revoke' : 'grant', space, access, holding: holding && loses };
  }

  /** Never twice, since a second install that is cut short may rightly break the first. */
  #install(user: number): Action {
    const name = this.#random.shuffle(PACKAGES).find((each) => !this.#installed.has(`${user}/${each}`));
    this.#installed.add(`${user}/${name}`);
    return name ? { kind: 'install', name } : this.#command();
  }

  #label(user: number, action: Action): Operation {
    return { ...action, user, id: `op${++this.#made}` };
  }
}
