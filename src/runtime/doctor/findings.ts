import { explain, hasCode } from '../../core/errors.ts';
import type { EngineInfo } from '../../engine/engine.ts';

/** With a `warning` Berth runs, but gives less than its manual says. Only an admin reads these. */
export interface Finding {
  name: string;
  state: 'ok' | 'warning' | 'failure';
  detail: string;
  fix?: string;
}

export function engineFindings({ version, kind, enforces }: EngineInfo): Finding[] {
  const lacking = Object.entries(enforces).flatMap(([limit, enforced]) => (enforced ? [] : limit));
  const limits: Omit<Finding, 'name'> =
    lacking.length === 0
      ? { state: 'ok', detail: 'Memory, CPU and process limits are enforced.' }
      : {
          state: 'warning',
          detail: `The kernel does not limit: ${lacking.join(', ')}.`,
          fix: 'enable those cgroup controllers. On a Raspberry Pi, add cgroup_enable=memory to cmdline.txt.',
        };
  return [
    {
      name: 'engine',
      state: 'ok',
      detail: `Version ${version}${kind === 'ordinary' ? '' : ` (${kind})`} answers.`,
    },
    { name: 'limits', ...limits },
  ];
}

export function silentEngine(error: unknown): Required<Finding> {
  const cause = explain(hasCode(error, 'engine_unavailable') ? error.cause : error);
  return { name: 'engine', state: 'failure', detail: cause, fix: fixFor(cause) };
}

function fixFor(cause: string): string {
  if (/not installed/.test(cause)) {
    return 'install Docker. On Debian or Ubuntu: sudo apt-get install docker.io (in a checkout, `npm start` does it).';
  }
  if (/permission denied/i.test(cause)) {
    return 'join the docker group with `sudo usermod -aG docker $USER`, then log in again.';
  }
  if (process.env.DOCKER_HOST) return 'start the engine that DOCKER_HOST names, or unset that variable.';
  return 'start Docker, with `sudo systemctl start docker` or by opening Docker Desktop.';
}
