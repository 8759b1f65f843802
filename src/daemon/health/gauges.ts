import type { Status } from '../../http/routes/status.ts';

export interface GaugeDefinition {
  name: string;
  help: string;
  labelNames?: string[];
  /** One number, or each series as its number and its labels' values. */
  read(status: Status): number | [number, ...string[]][];
}

/** What a scrape tells of the status. */
export const GAUGES: GaugeDefinition[] = [
  {
    name: 'build_info',
    help: "Berth's version.",
    labelNames: ['version'],
    read: ({ version }) => [[1, version]],
  },
  {
    name: 'attention',
    help: 'One series for each thing that `berth status` says needs attention.',
    labelNames: ['check', 'severity'],
    read: ({ attention }) => attention.map(({ name, state }) => [1, name, state]),
  },
  {
    name: 'engine_up',
    help: 'Whether the container engine answers.',
    read: ({ engine }) => Number(engine.up),
  },
  {
    name: 'image_ready',
    help: 'Whether the image that the settings ask for is built, with no build under way.',
    read: ({ image }) => Number(image.state === 'ready'),
  },
  {
    name: 'users',
    help: 'Accounts.',
    labelNames: ['state'],
    read: ({ users }) => (['active', 'deactivated'] as const).map((state) => [users[state], state]),
  },
  {
    name: 'computers',
    help: "Active users' computers.",
    labelNames: ['state'],
    read: ({ computers }) =>
      (['awake', 'asleep', 'failing'] as const).map((state) => [computers[state], state]),
  },
  {
    name: 'computers_restart_pending',
    help: "Computers whose recreate waits for their user's processes.",
    read: ({ computers }) => computers.restart_pending,
  },
  {
    name: 'sandboxes_awake',
    help: 'Sandboxes and short-lived containers that run.',
    read: ({ computers }) => computers.sandboxes_awake,
  },
  {
    name: 'data_free_bytes',
    help: "Free space on the data folder's disk.",
    read: ({ disk }) => disk.free_bytes,
  },
  {
    name: 'data_size_bytes',
    help: "The size of the data folder's disk.",
    read: ({ disk }) => disk.size_bytes,
  },
  {
    name: 'disk_used_bytes',
    help: 'What all users, folders and projects take, as last measured.',
    labelNames: ['kind'],
    read: ({ disk }) => Object.entries(disk.used_bytes).map(([kind, bytes]) => [bytes, kind]),
  },
  {
    name: 'saved_timestamp_seconds',
    help: 'When the whole box last had a snapshot, and a backup off the box. 0 for never.',
    labelNames: ['kind'],
    read: ({ saved }) =>
      (['snapshot', 'backup'] as const).map((kind) => [
        new Date(saved[`${kind}_at`] ?? 0).getTime() / 1000,
        kind,
      ]),
  },
];
