import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DockerError, docker, dockerAtLength, dockerStream, follow, isAbsent, unlessAbsent } from './cli.ts';
import type { Container, Engine, Label } from './engine.ts';
import { buildFlags, helperFlags, labelFlags, runFlags } from './flags.ts';
import { parseContainers, parseInfo, parseLayer, parseNetworks, parseOutlines } from './inspect.ts';
import { podmanFacts } from './podman-info.ts';
import { updateLimits } from './update.ts';

const QUESTION_TIMEOUT_MS = 15_000;

/** The engine that the docker CLI finds, by DOCKER_HOST or its current context. */
export const dockerEngine: Engine = {
  async info() {
    const info = parseInfo(await docker(['info', '--format={{json .}}'], QUESTION_TIMEOUT_MS));
    return info.podman ? { ...info, ...(await podmanFacts(QUESTION_TIMEOUT_MS)) } : info;
  },

  inspect: async (name) => (await inspectAll([name]))[0],

  async list(label, only) {
    const ids = await labelled(label, only);
    return ids.length === 0 ? [] : inspectAll(ids);
  },

  async outline(label, key) {
    const format = `--format=[{{json .Names}},{{json .State}},{{json .Image}},{{json (.Label "${key}")}}]`;
    return parseOutlines(await docker(['ps', '--all', '--no-trunc', format, filter(label)]));
  },

  count: async (label) => (await labelled(label)).length,

  async layer(name, { withSize }) {
    const json = await unlessAbsent(docker(['container', 'inspect', ...(withSize ? ['--size'] : []), name]));
    return json ? parseLayer(json) : undefined;
  },

  run(spec) {
    // An engine can be set up to make the opposite its default, under which sudo does not work.
    const sudo = spec.sealed ? [] : ['--security-opt=no-new-privileges=false'];
    return docker(['run', '--detach', ...runFlags(spec), ...sudo, spec.image]);
  },

  async start(id) {
    await docker(['start', id]);
  },

  async unpause(id) {
    await docker(['unpause', id]);
  },

  update: updateLimits,

  async stop(ids, graceSeconds) {
    // The CLI stops them concurrently. The long form of -t differs between versions.
    if (ids.length > 0) await unlessAbsent(docker(['stop', '-t', String(graceSeconds), ...ids]));
  },

  async remove(id) {
    for (let attempt = 1; ; attempt++) {
      try {
        await unlessAbsent(removeHoweverDeep(id));
        return;
      } catch (error) {
        if (!says(error, /already in progress/) || attempt === 100) throw error;
        await sleep(100);
      }
    }
  },

  runHelper: (helper) => docker(['run', ...helperFlags(helper), helper.image, ...helper.command]),

  openHelper: (helper) =>
    dockerStream(['run', '--interactive', ...helperFlags(helper), helper.image, ...helper.command]),

  connect: (id, user, command) =>
    dockerStream(['exec', '--interactive', `--user=${user}`, '--workdir=/', id, ...command]),

  async ensureNetwork({ name, bridge, labels }) {
    if (await unlessAbsent(docker(['network', 'inspect', name]))) return;
    const options = ['enable_icc=false', `name=${bridge}`].map(
      (each) => `--opt=com.docker.network.bridge.${each}`,
    );
    await docker(['network', 'create', '--ipv6=false', ...options, ...labelFlags(labels), name]);
  },

  async networks(label) {
    const ids = lines(await docker(['network', 'ls', '--quiet', filter(label)], QUESTION_TIMEOUT_MS));
    return ids.length === 0 ? [] : parseNetworks(await inspectFound('network', ids));
  },

  async removeNetwork(name) {
    try {
      await unlessAbsent(docker(['network', 'rm', name]));
      return true;
    } catch (error) {
      if (says(error, /active endpoints|being used/)) return false;
      throw error;
    }
  },

  hasImage: async (tag) =>
    Boolean(await unlessAbsent(docker(['image', 'inspect', '--format={{.Id}}', tag], QUESTION_TIMEOUT_MS))),

  isImageUsed: async (tag) => (await docker(['ps', '--all', '--quiet', `--filter=ancestor=${tag}`])) !== '',

  async layers(reference) {
    const ids = lines(await docker(['images', '--quiet', reference]));
    if (ids.length === 0) return [];
    const format = '--format={{range .RootFS.Layers}}{{.}} {{end}}';
    return lines(await docker(['image', 'inspect', format, ...ids])).map((line) => line.trim().split(' '));
  },

  async removeImage(tag) {
    try {
      await unlessAbsent(docker(['rmi', tag]));
      return true;
    } catch (error) {
      if (says(error, /conflict|in use/i)) return false;
      throw error;
    }
  },

  pull: (tag, work) => dockerAtLength(['pull', tag], work),

  async importImage(tag, script, work) {
    // Through a file, because a pipe would turn half of a failed script's output into an image.
    const folder = await mkdtemp(join(tmpdir(), 'berth-import-'));
    const file = join(folder, 'root.tar');
    try {
      await follow('bash', [script], work, { stdin: 'ignore', stdout: { file } });
      await dockerAtLength(['import', file, tag], work);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  },

  async build(build, work) {
    // Only the builder that is named after the context reads this engine's images and leaves its result there.
    const builder = await docker(['context', 'inspect', '--format={{.Name}}']);
    await dockerAtLength(['build', ...buildFlags(build), build.context], work, { BUILDX_BUILDER: builder });
  },
};

/**
 * The engine holds a descriptor for each level of a folder that it erases. With too few it leaves the container dead,
 * and its name taken for good. `find` has no such limit.
 */
async function removeHoweverDeep(id: string): Promise<void> {
  try {
    await docker(['rm', '--force', id]);
  } catch (error) {
    if (!says(error, /too many open files$/)) throw error;
    const [container] = await inspectAll([id]);
    const folder =
      container?.state === 'broken' && (await dockerEngine.layer(id, { withSize: false }))?.folder;
    if (!folder) throw error;
    await dockerEngine.runHelper({
      image: container.image,
      capabilities: ['DAC_OVERRIDE', 'FOWNER'],
      unlabelled: true,
      mounts: [{ source: folder, target: '/erase', writable: true }],
      command: ['find', '/erase', '-xdev', '-mindepth', '1', '-delete'],
    });
    await docker(['rm', '--force', id]);
  }
}

async function inspectAll(names: string[]): Promise<Container[]> {
  return parseContainers(await inspectFound('container', names));
}

async function inspectFound(kind: 'container' | 'network', names: string[]): Promise<string> {
  try {
    return await docker([kind, 'inspect', ...names], QUESTION_TIMEOUT_MS);
  } catch (error) {
    // The CLI still prints those that it found.
    if (isAbsent(error)) return error.stdout || '[]';
    throw error;
  }
}

async function labelled(label: Label, only?: 'awake'): Promise<string[]> {
  return lines(await docker(['ps', ...(only ? [] : ['--all']), '--quiet', filter(label)]));
}

function filter(label: Label): string {
  return `--filter=label=${label.key}=${label.value}`;
}

function lines(text: string): string[] {
  return text.split('\n').filter(Boolean);
}

function says(error: unknown, words: RegExp): boolean {
  return error instanceof DockerError && words.test(error.message);
}
