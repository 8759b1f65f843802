import { newId } from '../core/ids.ts';
import { docker, dockerAtLength, dockerStream } from './cli.ts';
import { dockerEngine } from './docker.ts';
import type { Container, ContainerSpec, Engine, Mount } from './engine.ts';
import { buildFlags, helperFlags, mountFlag, runFlags } from './flags.ts';
import { plainTag } from './inspect.ts';

const DROPPED_LABEL = 'berth.dropped';

/** Podman's socket behind the docker CLI, where it takes or says something other than Docker does. */
export const podmanEngine: Engine = {
  ...dockerEngine,

  inspect: (name) => dockerEngine.inspect(name).then((found) => found && asRequested(found)),

  list: async (label, only) => (await dockerEngine.list(label, only)).map(asRequested),

  // Its ancestor filter does not know a tag without the registry that it puts before each.
  isImageUsed: async (tag) =>
    (await docker(['ps', '--all', '--no-trunc', '--format={{.Image}}']))
      .split('\n')
      .map(plainTag)
      .includes(tag),

  run: async (spec) => docker(['run', '--detach', ...podmanRunFlags(spec), spec.image]),

  // Podman 4 has no such call, and later ones take it but ignore `--cpus`.
  update: () => Promise.reject(new Error("Podman cannot change a container's limits in place.")),

  async runHelper(helper) {
    const name = `berth-helper-${newId()}`;
    // With --rm, Podman 4.3 reports every exit as a success: a firewall that was never loaded would pass.
    const flags = helperFlags({ ...helper, mounts: [] }).filter((flag) => flag !== '--rm');
    const mounts = helper.mounts.map(podmanMountFlag);
    try {
      return await docker(['run', `--name=${name}`, ...flags, ...mounts, helper.image, ...helper.command]);
    } finally {
      await dockerEngine.remove(name);
    }
  },

  openHelper(helper) {
    const flags = [...helperFlags({ ...helper, mounts: [] }), ...helper.mounts.map(podmanMountFlag)];
    return dockerStream(['run', '--interactive', ...flags, helper.image, ...helper.command]);
  },

  // Podman has no BuildKit. Buildx would start one in a container, which shares no image with the engine.
  build: (build, work) =>
    dockerAtLength(['build', ...buildFlags(build), build.context], work, { DOCKER_BUILDKIT: '0' }),
};

/** Podman joins the fields of a `--mount` with commas and parses them again, unquoted. `--volume` splits on colons. */
export function podmanObstacle(mount: Mount): string | undefined {
  return breaksCsv(mount) && `${mount.source}${mount.target}`.includes(':')
    ? 'Podman cannot mount a path that has a colon and also a comma, a quote or an equals sign'
    : undefined;
}

function podmanMountFlag(mount: Mount): string {
  const obstacle = podmanObstacle(mount);
  if (obstacle) throw new Error(`${obstacle}.`);
  if (!breaksCsv(mount)) return mountFlag(mount);
  return `--volume=${mount.source}:${mount.target}:${mount.writable ? 'rw' : 'ro'}`;
}

function breaksCsv({ source, target }: Mount): boolean {
  return /[,"=\r\n]/.test(source + target);
}

function podmanRunFlags(spec: ContainerSpec): string[] {
  const labels = { ...spec.labels, [DROPPED_LABEL]: spec.droppedCapabilities.join() };
  return [
    ...runFlags({ ...spec, labels, mounts: [], scratch: [] }),
    // Its `rm --force` first asks, and waits this long. A revocation must not.
    '--stop-timeout=0',
    // It refuses uid= and gid=, and has U for them.
    ...(spec.scratch ?? []).map(
      ({ target, bytes }) => `--tmpfs=${target}:noexec,nosuid,nodev,size=${bytes},U,notmpcopyup`,
    ),
    ...spec.mounts.map(podmanMountFlag),
  ];
}

/** Podman lists what is missing from the host's default capabilities, and not what it was asked to drop. */
function asRequested(container: Container): Container {
  const dropped = container.labels[DROPPED_LABEL];
  if (dropped === undefined) return container;
  return { ...container, droppedCapabilities: dropped.split(',').filter(Boolean) };
}
