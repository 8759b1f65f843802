import type { Connector, LastError, Membership } from './records.ts';
import type { Session } from './session.ts';

export interface ConnectorStatus {
  name: string;
  kind: 'stdio' | 'remote';
  description: string;
  /** Where a remote one is. */
  host: string | null;
  dependencies: string[];
  /** The names of the member's own values that it is given. */
  needs: string[];
  on: boolean;
  /** One that is on and stopped starts at its next call. */
  state: 'starting' | 'running' | 'stopped';
  tools: string[];
  /** Tools of the server's that are not offered, and why. */
  left_out: string[];
  /** Why it cannot be used at all. */
  problem: string | null;
  last_error: LastError | null;
  /** For an admin. `keys` names its variables or headers, whose values are never shown. */
  definition?: {
    command: string | null;
    args: string[];
    keys: string[];
    tools: string[] | null;
    timeout: number;
  };
}

interface Standing {
  forAdmin: boolean;
  membership: Membership | undefined;
  state: Session['state'];
  problem: string | undefined;
}

/** The only form in which a connector leaves the daemon. */
export function statusOf(
  connector: Connector,
  { forAdmin, membership, state, problem }: Standing,
): ConnectorStatus {
  const { name, kind, description, host, dependencies, needs, words, keys, tools, timeout } = connector;
  const [command = null, ...args] = words;
  return {
    name,
    kind,
    description,
    host,
    dependencies,
    needs,
    on: Boolean(membership?.listing),
    state,
    tools: membership?.listing?.tools.map((tool) => tool.name) ?? [],
    left_out: membership?.listing?.left_out ?? [],
    problem: problem ?? null,
    last_error: membership?.error ?? null,
    ...(forAdmin && { definition: { command, args, keys, tools, timeout } }),
  };
}
