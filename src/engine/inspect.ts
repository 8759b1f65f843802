import { z } from 'zod';
import { unavailable } from './cli.ts';
import type { Container, EngineInfo, EngineKind, Layer, Network, Outline } from './engine.ts';

// Mounts come from the top-level list, because Podman has no HostConfig.Mounts.
const containersSchema = z.array(
  z.object({
    Id: z.string(),
    Name: z.string(),
    State: z.object({ Status: z.string(), StartedAt: z.string(), Pid: z.number() }),
    Config: z.object({
      Image: z.string(),
      User: z.string(),
      Labels: z.record(z.string(), z.string()).nullish(),
    }),
    HostConfig: z.object({
      Init: z.boolean().nullish(),
      CapDrop: z.array(z.string()).nullish(),
      ReadonlyRootfs: z.boolean().nullish(),
      SecurityOpt: z.array(z.string()).nullish(),
      Memory: z.number(),
      NanoCpus: z.number(),
      PidsLimit: z.number().nullish(),
    }),
    NetworkSettings: z.object({ Networks: z.record(z.string(), z.unknown()).nullish() }),
    Mounts: z.array(z.object({ Source: z.string(), Destination: z.string(), RW: z.boolean() })).nullish(),
  }),
);

const networksSchema = z.array(
  z.object({
    Name: z.string(),
    Labels: z.record(z.string(), z.string()).nullish(),
    IPAM: z.object({ Config: z.array(z.object({ Gateway: z.string().nullish() })).nullish() }).nullish(),
  }),
);

const layerSchema = z.tuple([
  z.object({
    SizeRw: z.number().nullish(),
    GraphDriver: z.object({ Data: z.object({ UpperDir: z.string().nullish() }).nullish() }).nullish(),
  }),
]);

const infoSchema = z.object({
  DockerRootDir: z.string().nullish(),
  DriverStatus: z.array(z.array(z.string())).nullish(),
  Containerd: z.object({ Address: z.string().nullish() }).nullish(),
  OperatingSystem: z.string().nullish(),
  SecurityOptions: z.array(z.string()).nullish(),
  ServerVersion: z.string().min(1),
  Plugins: z.object({ Log: z.array(z.string()).nullish() }).nullish(),
  NCPU: z.number().positive(),
  MemoryLimit: z.boolean(),
  CpuCfsQuota: z.boolean(),
  PidsLimit: z.boolean(),
});

const STATES: Record<string, Container['state']> = {
  running: 'running',
  stopping: 'running',
  paused: 'paused',
  removing: 'broken',
  dead: 'broken',
};

const outlinesSchema = z.array(z.tuple([z.string(), z.string(), z.string(), z.string()]));

export function parseOutlines(text: string): Outline[] {
  const json = `[${text.split('\n').filter(Boolean).join()}]`;
  return parse(outlinesSchema, json).map(([name, state, image, labelled]) => ({
    name,
    labelled,
    state: STATES[state] ?? 'stopped',
    image: plainTag(image),
  }));
}

export function parseContainers(json: string): Container[] {
  return parse(containersSchema, json).map(({ Config, HostConfig, State, ...container }) => ({
    id: container.Id,
    name: container.Name.replace(/^\//, ''),
    state: STATES[State.Status] ?? 'stopped',
    startedAt: State.StartedAt,
    pid: State.Pid,
    labels: Config.Labels ?? {},
    image: plainTag(Config.Image),
    user: Config.User,
    init: HostConfig.Init ?? false,
    network: Object.keys(container.NetworkSettings.Networks ?? {}).join(', ') || 'none',
    droppedCapabilities: (HostConfig.CapDrop ?? []).map((name) => name.toUpperCase().replace(/^CAP_/, '')),
    sealed: Boolean(
      HostConfig.ReadonlyRootfs &&
        HostConfig.SecurityOpt?.some((option) => /^no-new-privileges(.true)?$/.test(option)),
    ),
    limits: {
      memoryBytes: HostConfig.Memory,
      cpus: HostConfig.NanoCpus / 1e9,
      pids: Math.max(0, HostConfig.PidsLimit ?? 0),
    },
    mounts: (container.Mounts ?? []).map((mount) => ({
      source: mount.Source,
      target: mount.Destination,
      writable: mount.RW,
    })),
  }));
}

export function parseLayer(json: string): Layer {
  const [{ SizeRw, GraphDriver }] = parse(layerSchema, json);
  // A size that the engine could not work out is -1.
  return { folder: GraphDriver?.Data?.UpperDir ?? undefined, bytes: Math.max(0, SizeRw ?? 0) || undefined };
}

export function parseNetworks(json: string): Network[] {
  return parse(networksSchema, json).map(({ Name, Labels, IPAM }) => ({
    name: Name,
    labels: Labels ?? {},
    gateway: z.ipv4().safeParse(IPAM?.Config?.[0]?.Gateway).data,
  }));
}

export function parseInfo(json: string): EngineInfo {
  // Some clients exit with 0 when the engine is down, and say so in this field.
  const errors = parse(z.object({ ServerErrors: z.array(z.string()).nullish() }), json).ServerErrors;
  if (errors?.length) throw unavailable(errors.join('\n'));
  if (json.includes('"buildahVersion"'))
    throw unavailable('The docker command is Podman under another name.');
  const info = parse(infoSchema, json);
  // Nothing here names it, and asking for the version would cost another process. This log driver is its alone.
  const podman = info.Plugins?.Log?.includes('k8s-file') ?? false;
  return {
    version: info.ServerVersion,
    kind: kindOf(info),
    cpus: info.NCPU,
    podman,
    selinux: info.SecurityOptions?.includes('name=selinux') ?? false,
    folder: layersFolder(info),
    enforces: { memory: info.MemoryLimit, cpus: info.CpuCfsQuota, pids: info.PidsLimit },
  };
}

/** In containerd's image store, the default from Engine 29, layers lie with containerd, whatever `data-root` says. */
function layersFolder(info: z.output<typeof infoSchema>): string | undefined {
  const inContainerd = info.DriverStatus?.flat().includes('io.containerd.snapshotter.v1');
  const address = info.Containerd?.Address;
  // One that dockerd starts itself keeps them in dockerd's folder.
  if (!inContainerd || address?.includes('/docker/containerd/')) return info.DockerRootDir ?? undefined;
  return address === '/run/containerd/containerd.sock' ? '/var/lib/containerd' : undefined;
}

/** Podman puts a registry before each tag. */
export function plainTag(image: string): string {
  return image.replace(/^(docker\.io\/library|localhost)\//, '');
}

function kindOf({ OperatingSystem, SecurityOptions }: z.output<typeof infoSchema>): EngineKind {
  if (OperatingSystem?.includes('Docker Desktop')) return 'desktop';
  if (SecurityOptions?.includes('name=rootless')) return 'rootless';
  return SecurityOptions?.includes('name=userns') ? 'remapped' : 'ordinary';
}

/** An answer that cannot be read counts as no answer, so that it never changes a container. */
function parse<T>(schema: z.ZodType<T>, json: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch (error) {
    throw unavailable(`Docker's answer could not be read: ${String(error).slice(0, 500)}`);
  }
}
