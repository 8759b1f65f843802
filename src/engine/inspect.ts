import { z } from 'zod';
import { unavailable } from './cli.ts';
import type { Container, EngineInfo } from './engine.ts';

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
      Memory: z.number(),
      NanoCpus: z.number(),
      PidsLimit: z.number().nullish(),
    }),
    NetworkSettings: z.object({ Networks: z.record(z.string(), z.unknown()).nullish() }),
    Mounts: z.array(z.object({ Source: z.string(), Destination: z.string(), RW: z.boolean() })).nullish(),
  }),
);

const infoSchema = z.object({
  ServerVersion: z.string().min(1),
  NCPU: z.number().positive(),
  MemoryLimit: z.boolean(),
  CpuCfsQuota: z.boolean(),
  PidsLimit: z.boolean(),
});

const STATES: Record<string, Container['state']> = {
  running: 'running',
  paused: 'paused',
  removing: 'broken',
  dead: 'broken',
};

export function parseContainers(json: string): Container[] {
  return parse(containersSchema, json).map(({ Config, HostConfig, State, ...container }) => ({
    id: container.Id,
    name: container.Name.replace(/^\//, ''),
    state: STATES[State.Status] ?? 'stopped',
    startedAt: State.StartedAt,
    pid: State.Pid,
    labels: Config.Labels ?? {},
    image: Config.Image.replace(/^(docker\.io\/library|localhost)\//, ''),
    user: Config.User,
    init: HostConfig.Init ?? false,
    network: Object.keys(container.NetworkSettings.Networks ?? {}).join(', ') || 'none',
    droppedCapabilities: (HostConfig.CapDrop ?? []).map((name) => name.toUpperCase().replace(/^CAP_/, '')),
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

export function parseInfo(json: string): EngineInfo {
  // Some clients exit with 0 when the engine is down, and say so in this field.
  const errors = parse(z.object({ ServerErrors: z.array(z.string()).nullish() }), json).ServerErrors;
  if (errors?.length) throw unavailable(errors.join('\n'));
  const info = parse(infoSchema, json);
  return {
    version: info.ServerVersion,
    cpus: info.NCPU,
    enforces: { memory: info.MemoryLimit, cpus: info.CpuCfsQuota, pids: info.PidsLimit },
  };
}

/** An answer that cannot be read counts as no answer, so that it never changes a container. */
function parse<T>(schema: z.ZodType<T>, json: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch (error) {
    throw unavailable(`Docker's answer could not be read: ${String(error).slice(0, 500)}`);
  }
}
