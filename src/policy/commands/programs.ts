import type { Category } from '../group.ts';
import { hasOption, type Invocation, isShell, operandsOf, runsCode, unwrap } from './wrappers.ts';

const DISK_TOOLS = /^(mkfs(\..+)?|mke2fs|mkswap|wipefs|blkdiscard|[sc]?fdisk|parted)$/;
const POWER = /^(shutdown|reboot|poweroff|halt)$/;
const NETCAT = /^(nc|ncat|netcat)(\.\w+)?$/;
const FIND_ACTION = /^-(exec|ok)(dir)?$/;

/** The category that one program falls into by itself. */
export function categoryOf(invocation: Invocation): Category | undefined {
  const { program, args } = invocation;
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  if (removedBy(invocation)) return 'destructive_files';
  if (DISK_TOOLS.test(program) || (program === 'dd' && has(/^if=|^of=\/dev\/(?!null|std)/)))
    return 'destructive_disk';
  if (POWER.test(program) || (program === 'systemctl' && has(POWER))) return 'system';
  if (/^(tel)?init$/.test(program) && has(/^[06]$/)) return 'system';
  if (NETCAT.test(program) && hasOption(args, 'ec', '--exec', '--sh-exec')) return 'reverse_shell';
  if (
    program === 'socat' &&
    has(/^(exec|system):['"]?(\S*\/)?(ba|da|z)?sh\b/i) &&
    has(/^(tcp|udp|openssl|ssl)/i)
  )
    return 'reverse_shell';
  if (!runsCode(invocation) || isShell(invocation) || program === 'eval') return undefined;

  // The one-liners that everybody copies. Other languages are not parsed.
  if (has(/socket|fsockopen/i) && has(/dup2|pty\.spawn|\b(ba|da|z)?sh -i/)) return 'reverse_shell';
  return has(/fork while fork|while ?(1|True): ?os\.fork\(\)\s{0,9}$/) ? 'fork_bomb' : undefined;
}

/** The paths that a program removes wholesale, or undefined if it does no such thing. */
export function removedBy(invocation: Invocation): string[] | undefined {
  const { program, args } = invocation;
  const windows = /^(del|rmdir|rd)$/.test(program) && args.some((word) => /^\/[fs]$/i.test(word));
  if (windows || program === 'shred' || (program === 'rm' && hasOption(args, 'rR', '--recursive')))
    return operandsOf(args);
  if (program !== 'find') return undefined;
  if (!args.includes('-delete') && !runByFind(invocation).some((inner) => inner.program === 'rm'))
    return undefined;
  const rest = args.filter((word) => !/^-[HLP]$/.test(word));
  const starts = rest.slice(
    0,
    Math.max(
      0,
      rest.findIndex((word) => /^[-(!]/.test(word)),
    ),
  );
  return starts.length > 0 ? starts : ['.'];
}

export function runByFind({ program, args }: Invocation): Invocation[] {
  if (program !== 'find') return [];
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const word of args) {
    if (word === ';' || word === '+') open = undefined;
    else if (open) open.push(word);
    else if (FIND_ACTION.test(word)) {
      open = [];
      commands.push(open);
    }
  }
  return commands.map(unwrap);
}

export function downloads({ program }: Invocation): boolean {
  return program === 'curl' || program === 'wget';
}

export function decodes({ program, args }: Invocation): boolean {
  if (program === 'xxd') return hasOption(args, 'r');
  if (program === 'openssl') return args.includes('-d');
  return /^base(32|64|nc)$/.test(program) && hasOption(args, 'dD', '--decode');
}

/** Its redirection to /dev/tcp only finds out whether a port is open. */
export function probes({ program, args }: Invocation, inputs: string[]): boolean {
  if (program === 'cat') return [...args, ...inputs].includes('/dev/null');
  return ['', ':', 'true', 'echo', 'printf'].includes(program);
}

/** Joins its input and output to another machine. */
export function relays({ program, args }: Invocation): boolean {
  return NETCAT.test(program) || program === 'telnet' || (program === 'openssl' && args[0] === 's_client');
}
