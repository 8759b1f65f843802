import type { DataFolder } from '../core/data-folder.ts';
import { BerthError } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import { isLoopback } from '../core/own-address.ts';
import { agentOwner, type Owner } from '../core/owner.ts';
import type { Settings } from '../core/settings.ts';
import { dockerEngine } from '../engine/docker.ts';
import type { Container, Engine, EngineInfo, Mount } from '../engine/engine.ts';
import { HostPaths } from '../engine/host-paths.ts';
import { ownContainer } from '../engine/own-container.ts';
import { podmanEngine, podmanObstacle } from '../engine/podman.ts';
import { withSharedLabel } from '../engine/selinux.ts';
import { withHostPaths } from '../engine/translate.ts';

/** Where the daemon stands towards its engine. */
export interface Whereabouts {
  paths: HostPaths;
  /** The name of the container that the daemon runs in. */
  container?: string;
  /** That container has a network of its own, so the daemon's addresses are not the box's. */
  behindBridge: boolean;
  /** The ids of commands, as containers count them. */
  commandOwner: Owner;
  /** Why this engine cannot make a mount, if it cannot. */
  obstacle(mount: Mount): string | undefined;
}

/** Fits the engine to this box, or refuses a set-up in which the shell and the file tools would disagree. */
export async function place(
  info: EngineInfo,
  data: DataFolder,
  settings: Settings,
  log: Log,
): Promise<{ engine: Engine; whereabouts: Whereabouts }> {
  let engine = info.podman ? podmanEngine : dockerEngine;
  const own = await ownContainer(engine);
  const mounts = [...settings.host_paths, ...(own?.mounts ?? [])];
  const contained = own !== undefined || mounts.length > 0;
  const paths = contained ? new HostPaths(mounts, data.root) : HostPaths.SAME;
  const commandOwner = commandOwnerOf(info.kind, contained, process.getuid?.());

  const obstacle = ({ source, target, writable }: Mount): string | undefined =>
    paths.obstacle(source, writable) ??
    (info.podman ? podmanObstacle({ source: paths.toHost(source) ?? '', target, writable }) : undefined);
  const onHost = paths.toHost(data.root);
  const problem = obstacle({ source: data.root, target: '/', writable: true });
  if (problem || !onHost) {
    const fix = contained
      ? `Start Berth's container with \`--volume berth-data:${data.root}\`. If a mount is there, name its path on the host in BERTH_HOST_PATHS.`
      : 'Choose another with BERTH_DATA_DIR.';
    throw refusal(`Computers could not mount the data folder, ${data.root}: ${problem}.`, fix);
  }

  if (info.selinux) engine = withSharedLabel(engine, onHost);
  if (contained) {
    engine = withHostPaths(engine, paths);
    log.info({ container: own?.name, data_on_host: onHost }, 'running in a container');
  }
  const behindBridge = hasOwnNetwork(own);
  if (behindBridge) for (const warning of bridgeWarnings(settings)) log.warn(warning);
  return { engine, whereabouts: { paths, container: own?.name, behindBridge, commandOwner, obstacle } };
}

/**
 * A rootless engine shows its account's files as root's, and gives every other uid a number that the account cannot
 * write as. So commands run as root there, unless the daemon is in a container too and counts as they do.
 */
export function commandOwnerOf(kind: EngineInfo['kind'], contained: boolean, uid: number | undefined): Owner {
  if (kind === 'remapped') {
    throw refusal(
      'This engine runs with userns-remap, under which a computer could not write to its own home.',
      'Turn that off in daemon.json, or give Berth a rootless engine.',
    );
  }
  if (kind !== 'rootless' || contained) return agentOwner();
  if (uid === 0) {
    throw refusal(
      "This engine is rootless, so it cannot open root's data folder.",
      'Run Berth as the account that runs the engine.',
    );
  }
  return { uid: 0, gid: 0 };
}

/** Podman lists no network at all for a container on the host's. */
function hasOwnNetwork(own: Container | undefined): boolean {
  return own !== undefined && !['host', 'none'].includes(own.network);
}

function bridgeWarnings({ host, preview_url, preview_ports }: Settings): string[] {
  const where = "Berth's container has a network of its own";
  const address = `http://${host.includes(':') ? `[${host}]` : host}`;
  return [
    ...(URL.canParse(address) && isLoopback(address)
      ? [`${where}, so nothing outside it reaches ${host}. Set BERTH_HOST=0.0.0.0.`]
      : []),
    ...(preview_url || preview_ports
      ? []
      : [`${where}, so previews need BERTH_PREVIEW_URL, or BERTH_PREVIEW_PORTS with those ports published.`]),
  ];
}

function refusal(what: string, fix: string): BerthError {
  return new BerthError('invalid_input', `${what}\n  Fix: ${fix}`);
}
