import type { ContainerSpec, Helper, Limits, Mount } from './engine.ts';

export function runFlags(spec: ContainerSpec): string[] {
  return [
    `--name=${spec.name}`,
    '--hostname=berth',
    `--user=${spec.user}`,
    `--network=${spec.network}`,
    '--pull=never',
    // Nothing reads the container's log, and root inside could fill the disk through it.
    '--log-driver=none',
    ...(spec.init ? ['--init'] : []),
    ...Object.entries(spec.labels).map(([key, value]) => `--label=${key}=${value}`),
    ...spec.droppedCapabilities.map((name) => `--cap-drop=${name}`),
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
    '--network=none',
    '--pull=never',
    '--log-driver=none',
    '--cap-drop=ALL',
    ...helper.capabilities.map((name) => `--cap-add=${name}`),
    ...(helper.seesHostProcesses ? unconfined : []),
    ...helper.mounts.map(mountFlag),
  ];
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
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...(writable ? [] : ['readonly'])];
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',')}`;
}
