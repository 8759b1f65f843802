import type { Build, ContainerSpec, Helper, Limits, Mount } from './engine.ts';

export function runFlags(spec: ContainerSpec): string[] {
  const [uid, gid] = spec.user.split(':');
  return [
    `--name=${spec.name}`,
    '--hostname=berth',
    `--user=${spec.user}`,
    `--network=${spec.network}`,
    // With no network the engine gives the host name no address, and programs that look it up fail.
    ...(spec.network === 'none' ? ['--add-host=berth:127.0.1.1'] : []),
    '--pull=never',
    // Nothing reads the container's log, and root inside could fill the disk through it.
    '--log-driver=none',
    ...(spec.init ? ['--init'] : []),
    ...labelFlags(spec.labels),
    ...spec.droppedCapabilities.map((name) => `--cap-drop=${name}`),
    ...(spec.sealed ? ['--read-only', '--security-opt=no-new-privileges'] : []),
    ...(spec.scratch ?? []).map(
      ({ target, bytes }) => `--tmpfs=${target}:noexec,nosuid,nodev,size=${bytes},uid=${uid},gid=${gid}`,
    ),
    ...limitFlags(spec.limits),
    ...spec.mounts.map(mountFlag),
  ];
}

export function helperFlags(helper: Helper): string[] {
  const unconfined = ['--pid=host', '--security-opt=apparmor=unconfined', '--security-opt=label=disable'];
  return [
    '--rm',
    '--user=0',
    '--workdir=/',
    `--network=${helper.onHostNetwork ? 'host' : 'none'}`,
    '--pull=never',
    '--log-driver=none',
    '--cap-drop=ALL',
    ...helper.capabilities.map((name) => `--cap-add=${name}`),
    ...(helper.seesHostProcesses ? unconfined : []),
    ...((helper.onHostNetwork || helper.unlabelled) && !helper.seesHostProcesses
      ? ['--security-opt=label=disable']
      : []),
    ...(helper.relabels ? [`--volume=${helper.relabels}:/relabelled:z`] : []),
    ...helper.mounts.map(mountFlag),
  ];
}

export function buildFlags({ tag, target, args }: Build): string[] {
  return [
    '--force-rm',
    `--tag=${tag}`,
    ...Object.entries(args).map(([name, value]) => `--build-arg=${name}=${value}`),
    ...(target ? [`--target=${target}`] : []),
  ];
}

export function labelFlags(labels: Record<string, string>): string[] {
  return Object.entries(labels).map(([key, value]) => `--label=${key}=${value}`);
}

export function limitFlags({ memoryBytes, cpus, pids }: Limits): string[] {
  return [
    // Swap equal to memory means none, so a runaway is killed before the whole box starts to thrash.
    ...(memoryBytes ? [`--memory=${memoryBytes}`, `--memory-swap=${memoryBytes}`] : []),
    ...(cpus ? [`--cpus=${cpus}`] : []),
    ...(pids ? [`--pids-limit=${pids}`] : []),
  ];
}

/** `--mount` is parsed as CSV, so a comma or a quote in a path must be quoted. `-v` would split on colons. */
export function mountFlag({ source, target, writable }: Mount): string {
  // Client 29 refuses a value that ends in white space, as a linked directory may. The engine drops the slash.
  const from = source.replace(/\p{White_Space}$/u, '$&/');
  const fields = ['type=bind', `source=${from}`, `target=${target}`, ...(writable ? [] : ['readonly'])];
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',')}`;
}
