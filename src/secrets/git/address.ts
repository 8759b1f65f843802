import { BerthError } from '../../core/errors.ts';
import { hostOf } from '../hosts.ts';

export interface Address {
  /** Put together again from its checked parts, so that git and Berth cannot disagree about the host. */
  url: string;
  protocol: 'https' | 'http' | 'ssh';
  /** As a secret's scope spells it. */
  host: string;
  username?: string;
}

const WEB = /^(https?):\/\/(?:([^/@:]+)@)?([^/@]+)(\/[\w.~%+@/-]*)$/i;
const SSH = /^ssh:\/\/(?:(\w[\w.-]*)@)?([^/@]+)(\/[\w.~+@/-]+)$/i;
const SCP = /^(?:(\w[\w.-]*)@)?([\w.-]+):(?!\/\/)([\w.~/][\w.~+@/-]*)$/;

export function parseAddress(text: string): Address {
  const address = webAddress(text) ?? sshAddress(text);
  if (address) return address;
  throw new BerthError(
    'forbidden',
    /^\w+:\/\/[^/:]*:[^/]*@/.test(text)
      ? "The remote's address holds a password. Take it out: Berth supplies the secret."
      : "Expected a remote's name, or an address such as https://host/owner/repo.git or git@host:owner/repo.git.",
  );
}

function webAddress(text: string): Address | undefined {
  const [, scheme, username, authority, path] = WEB.exec(text) ?? [];
  const host = scheme && hostOf(`${scheme}://${authority}`);
  // A scope leaves out the port of SSH, so over the web that port would pass for the usual one.
  if (!host || /:0*22$/.test(authority ?? '') || !/^[\w.%+-]*$/.test(username ?? '')) return undefined;
  const protocol = host.startsWith('http://') ? 'http' : 'https';
  const url = `${protocol === 'http' ? '' : 'https://'}${host}${path}`;
  return { url, protocol, host, username: username?.replaceAll('%40', '@') };
}

function sshAddress(text: string): Address | undefined {
  const long = SSH.exec(text);
  const [, username, authority, path] = long ?? SCP.exec(text) ?? [];
  const host = authority && hostOf(authority);
  if (!host) return undefined;
  const port = /:0*443$/.test(authority) ? ':443' : '';
  const login = `${username ?? 'git'}@${host}`;
  return { url: long ? `ssh://${login}${port}${path}` : `${login}:${path}`, protocol: 'ssh', host };
}
