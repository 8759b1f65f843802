import { BerthError } from '../core/errors.ts';
import type { Binary } from './binaries.ts';
import { isGranted, isSshKey, type Sensitive } from './secret.ts';

export interface Wanted {
  binary: Binary;
  agent: string;
  /** The agents that delegated to it. A secret must be granted to each of them too. */
  callers?: string[];
  host?: string;
  /** The secret's name, where several would serve. */
  name?: string;
  /** For git: whether the address is one for SSH. */
  ssh?: boolean;
}

export interface Choice {
  host: string;
  secrets: [Sensitive, ...Sensitive[]];
}

/** The secrets that a run gets, or a refusal that says which condition none of them met. */
export function choose(held: Sensitive[], { binary, agent, callers = [], host, name, ssh }: Wanted): Choice {
  const several = binary.variables.length > 1;
  const forBinary = some(
    held.filter(
      (secret) =>
        secret.binaries.includes(binary.name) &&
        (several ? binary.variables.includes(secret.name) : name === undefined || secret.name === name),
    ),
    `There is no secret ${name === undefined ? '' : `${JSON.stringify(name)} `}for ${binary.name}. Ask the user to add ` +
      `one with \`berth secret set NAME --for ${binary.name} --host ${host ?? 'HOST'}\`, and never to paste it here.`,
  );
  const granted = [agent, ...callers].reduce(
    (left, each) =>
      some(
        left.filter((secret) => isGranted(secret, each)),
        `No secret for ${binary.name} is granted to the agent ${JSON.stringify(each)}. The user can change that with \`berth secret grant\`.`,
      ),
    forBinary,
  );
  const hosts = [...new Set(granted.flatMap((secret) => secret.hosts))];
  if (host === undefined && hosts.length > 1) {
    throw new BerthError('invalid_input', `host: choose one of ${hosts.join(', ')}`);
  }
  const chosen = host ?? hosts.join();
  const inScope = some(
    granted.filter((secret) => secret.hosts.includes(chosen)),
    `No secret for ${binary.name} may go to ${chosen}, only to ${hosts.join(', ')}.`,
  );
  const secrets = some(
    inScope.filter((secret) => ssh === undefined || isSshKey(secret) === ssh),
    ssh
      ? `The secret for ${chosen} is a token. Use the repository's https address.`
      : `The secret for ${chosen} is an SSH key. Use the repository's SSH address.`,
  );
  if (secrets.length > 1 && !several) {
    throw new BerthError(
      'invalid_input',
      `secret: choose one of ${secrets.map((each) => each.name).join(', ')}`,
    );
  }
  return { host: chosen, secrets };
}

function some([first, ...others]: Sensitive[], refusal: string): Choice['secrets'] {
  if (!first) throw new BerthError('forbidden', refusal);
  return [first, ...others];
}
