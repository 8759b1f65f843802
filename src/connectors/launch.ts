import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { FOR_CONNECTORS, isGranted } from '../secrets/secret.ts';
import type { Holdings } from '../secrets/vault.ts';
import { PLACEHOLDER } from './definition.ts';
import type { Connector } from './records.ts';

/** A connector with one member's values filled in. */
export interface Launch {
  words: string[];
  url: string | undefined;
  /** Variables or headers. */
  pairs: Record<string, string>;
  /** What must not come back in anything that the server says. */
  hidden: string[];
}

export const VALUES_LOST =
  'Its stored values were lost with the master key. An admin must set it again with `berth connector set`.';

// Other values, such as a folder or a region, belong in the output.
const SECRET_NAME = /key|token|secret|pass|auth|credential|cookie|dsn|signature/i;
const LONG_ENOUGH_FOR_A_TOKEN = 16;

/** Throws if a value is missing, or is not for this use. A secret must be granted to each of `agents`. */
export function launchOf(connector: Connector, holdings: Holdings, agents: string[] = []): Launch {
  const { name, kind, words, values } = connector;
  if (!values) throw new BerthError('conflict', `The connector ${name} cannot start. ${VALUES_LOST}`);
  const fill = (text: string): string =>
    text.replace(PLACEHOLDER, (_, wanted: string) => ownValue(connector, holdings, wanted, agents));
  const pairs = Object.entries(values.pairs).map(([key, value]) => [key, fill(value)] as const);
  const guarded = pairs.filter(
    ([key, value]) => SECRET_NAME.test(key) || (kind === 'remote' && value.length >= LONG_ENOUGH_FOR_A_TOKEN),
  );
  const hidden = [
    // Also without a scheme such as "Bearer".
    ...guarded.flatMap(([, value]) => [value, value.replace(/^\w+ /, '')]),
    ...pairs.flatMap(([, value]) => /:\/\/[^/:@]*:([^/@]+)@/.exec(value)?.[1] ?? []),
    ...tokensIn(values.url),
  ];
  return {
    words: words.map(fill),
    url: values.url,
    pairs: Object.fromEntries(pairs),
    hidden: hidden.filter((value) => value.length >= LIMITS.shortestSecret),
  };
}

function tokensIn(url: string | undefined): string[] {
  if (url === undefined) return [];
  const { pathname, searchParams } = new URL(url);
  const parts = [...pathname.split('/'), ...searchParams.values()];
  return parts.filter((part) => part.length >= LONG_ENOUGH_FOR_A_TOKEN);
}

function ownValue({ name, host }: Connector, holdings: Holdings, wanted: string, agents: string[]): string {
  const secret = holdings.all.find((each) => each.name === wanted);
  const how = `berth secret set ${wanted} ${host ? `--for ${FOR_CONNECTORS} --host ${host}` : '--plain'}`;
  if (!secret) throw new BerthError('conflict', `The connector ${name} needs your own ${wanted}: ${how}`);
  if (secret.kind === 'sensitive') {
    if (!host) {
      throw new BerthError(
        'forbidden',
        `${wanted} is a secret, and the connector ${name} runs in your computer, where your agent could read it. ` +
          `To accept that, make it a plain variable: ${how}`,
      );
    }
    if (!secret.binaries.includes(FOR_CONNECTORS) || !secret.hosts.includes(host))
      throw new BerthError('forbidden', `The secret ${wanted} is not for the connector ${name}: ${how}`);
    if (!agents.every((agent) => isGranted(secret, agent))) {
      throw new BerthError(
        'forbidden',
        `The secret ${wanted} is not granted to this agent, or to one that delegated to it. Its owner can change that with \`berth secret grant\`.`,
      );
    }
  }
  if (!host) return secret.value;
  const value = secret.value.trim();
  if (/^[ -~]*$/.test(value)) return value;
  throw new BerthError(
    'invalid_input',
    `${wanted} goes in a header, so it must be ASCII on one line: ${how}`,
  );
}
