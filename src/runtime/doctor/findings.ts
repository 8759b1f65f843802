import { explain, hasCode } from '../../core/errors.ts';
import type { EngineInfo } from '../../engine/engine.ts';

/** With a `warning` Berth runs, but gives less than its manual says. Only an admin reads these. */
export interface Finding {
  /** From a fixed set, since it is also a label of the metrics. */
  name: string;
  state: 'ok' | 'warning' | 'failure';
  detail: string;
  /** All but `ok` have one. */
  fix?: string;
}

export type Verdict = { state: 'ok'; detail: string } | Required<Omit<Finding, 'name'>>;

/** `run` gives nothing where the check does not apply. */
export interface Check {
  name: string;
  run(): Verdict | undefined | Promise<Verdict | undefined>;
  /** For when `run` throws. */
  fix?: string;
}

export const ok = (detail: string): Verdict => ({ state: 'ok', detail });
export const warning = (detail: string, fix: string): Verdict => ({ state: 'warning', detail, fix });
export const failure = (detail: string, fix: string): Verdict => ({ state: 'failure', detail, fix });

/** In order. One that throws has failed, and hides none of the others. */
export async function runChecks(checks: Check[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { name, run, fix = 'mend that, and run `berth doctor` again.' } of checks) {
    try {
      const verdict = await run();
      if (verdict) findings.push({ name, ...verdict });
    } catch (error) {
      findings.push({ name, ...failure(explain(error), fix) });
    }
  }
  return findings;
}

export function hasFailure(findings: Finding[]): boolean {
  return findings.some(({ state }) => state === 'failure');
}

/** What is not `ok`, failures first. */
export function problemsAmong(findings: Finding[]): Finding[] {
  return ['failure', 'warning'].flatMap((wanted) => findings.filter(({ state }) => state === wanted));
}

export function answeringEngine({ version, kind }: EngineInfo): Finding {
  return { name: 'engine', ...ok(`Version ${version}${kind === 'ordinary' ? '' : ` (${kind})`} answers.`) };
}

export function silentEngine(error: unknown): Required<Finding> {
  const cause = explain(hasCode(error, 'engine_unavailable') ? error.cause : error);
  return { name: 'engine', state: 'failure', detail: cause, fix: fixFor(cause) };
}

function fixFor(cause: string): string {
  if (/not installed/.test(cause)) {
    return 'install Docker. On Debian or Ubuntu: sudo apt-get install docker.io (in a checkout, `npm start` does it).';
  }
  if (/Podman under another name/.test(cause)) {
    return "replace podman-docker with Docker's own client, and set DOCKER_HOST to Podman's socket (docs/deploy.md).";
  }
  if (/(minimum|maximum) supported API version/i.test(cause)) {
    return "install a docker command of the engine's own version, and unset DOCKER_API_VERSION.";
  }
  if (/permission denied/i.test(cause)) {
    return 'join the docker group with `sudo usermod -aG docker $USER`, then log in again.';
  }
  if (process.env.DOCKER_HOST) return 'start the engine that DOCKER_HOST names, or unset that variable.';
  return 'start Docker, with `sudo systemctl start docker` or by opening Docker Desktop.';
}
