import type { Readable, Writable } from 'node:stream';

/**
 * All that Berth asks of a container engine. A method throws `engine_unavailable` when the engine does not
 * answer, which is never the same as a thing being absent.
 */
export interface Engine {
  info(): Promise<EngineInfo>;

  inspect(name: string): Promise<Container | undefined>;
  /** With `awake`, only those that run or are paused. */
  list(label: Label, only?: 'awake'): Promise<Container[]>;
  /** Far cheaper than `list` where there are thousands. Each comes with its value of the label `key`. */
  outline(label: Label, key: string): Promise<Outline[]>;
  count(label: Label): Promise<number>;
  /** What a container has written to its own disk. For the size, the engine walks all of it. */
  layer(name: string, options: { withSize: boolean }): Promise<Layer | undefined>;
  /** Creates and starts a container, and gives its id. */
  run(spec: ContainerSpec): Promise<string>;
  start(id: string): Promise<void>;
  unpause(id: string): Promise<void>;
  /** Refuses a limit that would end processes. */
  update(id: string, limits: Limits): Promise<void>;
  stop(ids: string[], graceSeconds: number): Promise<void>;
  /** Kills and removes; resolves once the container is gone, whoever removed it. */
  remove(id: string): Promise<void>;
  /** Runs one command as root in a container that is removed afterwards, and gives its output. */
  runHelper(helper: Helper): Promise<string>;
  /** The same, joined to a byte stream. */
  openHelper(helper: Helper): ByteStream;
  /** Runs a program in a container, joined to a byte stream. */
  connect(id: string, user: string, command: string[]): ByteStream;

  /** Makes sure of a network with no IPv6, on which containers cannot reach each other. */
  ensureNetwork(network: Network & { bridge: string }): Promise<void>;
  networks(label: Label): Promise<Network[]>;
  /** False if the engine holds that it is still in use. */
  removeNetwork(name: string): Promise<boolean>;

  hasImage(tag: string): Promise<boolean>;
  /** By any container at all, running or not. */
  isImageUsed(tag: string): Promise<boolean>;
  /** The layers of the image with this tag, or of each image in this repository, the lowest first. */
  layers(reference: string): Promise<string[][]>;
  /** Never with force. False if the engine holds that it is still in use. */
  removeImage(tag: string): Promise<boolean>;
  pull(tag: string, work: Work): Promise<void>;
  /** Makes an image from the root file system that a script writes, as a tar, to its output. */
  importImage(tag: string, script: string, work: Work): Promise<void>;
  build(build: Build, work: Work): Promise<void>;
}

/** `remapped` is userns-remap, on which Berth does not start. */
export type EngineKind = 'ordinary' | 'rootless' | 'remapped' | 'desktop';

export interface EngineInfo {
  version: string;
  kind: EngineKind;
  podman: boolean;
  /** It confines containers with SELinux. */
  selinux: boolean;
  cpus: number;
  /** Where it keeps containers, on its own host. */
  folder?: string;
  /** Which limits the kernel can enforce. A Raspberry Pi, for one, starts without the memory controller. */
  enforces: { memory: boolean; cpus: boolean; pids: boolean };
}

export interface Layer {
  /** On the engine's host. Not every storage driver has one. */
  folder: string | undefined;
  bytes: number | undefined;
}

export interface Label {
  key: string;
  value: string;
}

export interface Network {
  name: string;
  labels: Record<string, string>;
  /** The host's address on it. */
  gateway?: string;
}

export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

/** Zero means unlimited. */
export interface Limits {
  memoryBytes: number;
  cpus: number;
  pids: number;
}

export interface ContainerSpec {
  name: string;
  labels: Record<string, string>;
  image: string;
  user: string;
  init: boolean;
  network: string;
  droppedCapabilities: string[];
  /** A read-only root, and no way to gain privileges. */
  sealed: boolean;
  limits: Limits;
  mounts: Mount[];
  /** Folders in memory, owned by the user, from which nothing can be run. They are not read back. */
  scratch?: { target: string; bytes: number }[];
}

export interface Container extends ContainerSpec {
  id: string;
  /** `broken` is one that cannot be started again, such as one whose removal failed half-way. */
  state: 'running' | 'paused' | 'stopped' | 'broken';
  startedAt: string;
  /** Of its first process, on the host. */
  pid: number;
}

export type Outline = Pick<Container, 'name' | 'state' | 'image'> & { labelled: string };

export interface Helper {
  image: string;
  command: string[];
  mounts: Mount[];
  /** It has no others. */
  capabilities: string[];
  /** Also lifts AppArmor and SELinux, which would keep it out of other containers. */
  seesHostProcesses?: boolean;
  /** Otherwise it has no network. */
  onHostNetwork?: boolean;
  /** A folder of the host that first gets SELinux's shared label, with all that is in it. */
  relabels?: string;
  /** SELinux does not confine it. */
  unlabelled?: boolean;
}

export interface ByteStream {
  input: Writable;
  output: Readable;
  /** Settles when the stream ends, with the last of what the program or the engine complained of. */
  ended: Promise<string>;
  close(): void;
}

export interface Build {
  tag: string;
  context: string;
  target?: string;
  args: Record<string, string>;
}

/** How a long step reports its output, and is told to stop. */
export interface Work {
  onLine(line: string): void;
  signal: AbortSignal;
}
