import { z } from 'zod';
import { dockerStream, unavailable } from './cli.ts';
import type { EngineInfo } from './engine.ts';

type Facts = Pick<EngineInfo, 'kind' | 'selinux' | 'enforces'>;

const infoSchema = z.object({
  host: z.object({
    cgroupControllers: z.array(z.string()).nullish(),
    security: z.object({ rootless: z.boolean(), selinuxEnabled: z.boolean() }),
  }),
});

/**
 * From Podman's own API, through the docker CLI's connection. In Docker's dialect Podman 4.3 does not say that it
 * is rootless, and its list of limits is right only for root under cgroup v1.
 */
export async function podmanFacts(timeoutMs: number): Promise<Facts> {
  const stream = dockerStream(['system', 'dial-stdio']);
  const timer = setTimeout(() => stream.close(), timeoutMs);
  try {
    // HTTP/1.0, so that the reply is not in chunks and ends with the connection.
    stream.input.write('GET /v4.0.0/libpod/info HTTP/1.0\r\n\r\n');
    let reply = '';
    for await (const piece of stream.output) reply += piece;
    return parsePodmanFacts(reply);
  } finally {
    clearTimeout(timer);
    stream.close();
  }
}

export function parsePodmanFacts(reply: string): Facts {
  try {
    const { cgroupControllers, security } = infoSchema.parse(
      JSON.parse(reply.slice(reply.indexOf('\r\n\r\n'))),
    ).host;
    const has = (controller: string): boolean => cgroupControllers?.includes(controller) ?? false;
    return {
      kind: security.rootless ? 'rootless' : 'ordinary',
      selinux: security.selinuxEnabled,
      enforces: { memory: has('memory'), cpus: has('cpu'), pids: has('pids') },
    };
  } catch {
    throw unavailable(
      `Podman's answer could not be read. Berth needs Podman 4 or later: ${reply.slice(0, 200)}`,
    );
  }
}
