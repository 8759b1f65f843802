import { BerthError, type ErrorCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

/** One run of pip, npm or apt. */
export interface Ran {
  /** Null after a timeout. */
  exitCode: number | null;
  outOfMemory: boolean;
  stdout: string;
  lines: string[];
}

const SHOWN_LINES = 20;

// These tools have no exit code for each cause, so their words decide. The first row that matches wins:
// with no network, pip also says that it found no version.
const CAUSES: { code: ErrorCode; advice: string; signs: RegExp[] }[] = [
  {
    code: 'runtime_missing',
    advice: 'This computer lacks that package manager. Install system:npm or system:python3-pip first.',
    signs: [/^bash: .*\/usr\/bin\/(npm|pip): No such file/],
  },
  {
    code: 'disk_full',
    advice: 'The disk is full. Free some space and try again.',
    signs: [/No space left on device|code ENOSPC|don't have enough free space/],
  },
  {
    code: 'package_manager_busy',
    advice: 'Another apt or dpkg is at work on this computer. Retry once it has finished.',
    signs: [
      /^E: (Could not get lock|Unable to acquire the dpkg frontend lock)/,
      /lock was locked by another process/,
    ],
  },
  {
    code: 'source_unavailable',
    advice: 'The package source cannot be reached. Check the network, then retry.',
    signs: [
      /Retry\(total=0.*after connection broken|Could not fetch URL/,
      /^npm (ERR!|error) code (ENOTFOUND|EAI_AGAIN|ECONN\w+|ETIMEDOUT|E\w+UNREACH|ERR_SOCKET_TIMEOUT|E50\d)/,
      // Only what follows the address, which may name a package such as openconnect.
      /^[EW]: Failed to fetch \S+ +(50\d |.*(resolv|connect|unreachable|timed out))/i,
    ],
  },
  {
    code: 'build_failed',
    advice:
      "The package's own build or install script failed. It may need system:build-essential or a -dev package.",
    signs: [
      /subprocess-exited-with-error|metadata-generation-failed|Failed (building wheel|to build)/,
      /^npm (ERR!|error) command failed/,
      /script subprocess returned error exit status/,
    ],
  },
  {
    code: 'dependency_conflict',
    advice: 'Its dependencies cannot all be met. Loosen a pin, or remove the package that is in the way.',
    signs: [
      /ResolutionImpossible/,
      /^npm (ERR!|error) code ERESOLVE/,
      /unmet dependencies|held broken packages|Held packages were changed/i,
    ],
  },
  {
    code: 'unknown_package',
    // pip has the same words for all three.
    advice:
      'There is no package of that name, it has no build for this Python and processor, or the index is failing. ' +
      'Check its spelling and its prefix.',
    signs: [/\(from versions: none\)/],
  },
  {
    code: 'unknown_package',
    advice: 'There is no package of that name. Check its spelling and its prefix.',
    signs: [
      /^npm (ERR!|error) code E404/,
      /^E: (Unable to locate package|Package .* has no installation candidate)/,
    ],
  },
  {
    code: 'unknown_version',
    advice: 'The package has no such version. Loosen the pin, or leave it out.',
    signs: [
      /No matching distribution found/,
      /^npm (ERR!|error) code ETARGET/,
      /^E: Version .* was not found/,
    ],
  },
];

export function toolFailure(ran: Ran): BerthError {
  const { code, advice } = causeOf(ran);
  return new BerthError(code, advice, { details: { output: ran.lines.slice(-SHOWN_LINES) } });
}

export function causeOf({ exitCode, outOfMemory, lines }: Ran): { code: ErrorCode; advice: string } {
  const code = 'package_failed';
  if (exitCode === null) {
    return {
      code,
      advice: `It took more than ${LIMITS.packageSeconds} seconds. Run it as a background command.`,
    };
  }
  if (outOfMemory)
    return { code, advice: 'The computer ran out of memory. Ask an admin to raise container_memory.' };
  const known = CAUSES.find(({ signs }) => signs.some((sign) => lines.some((line) => sign.test(line))));
  return known ?? { code, advice: 'The package manager failed. Its last lines say why.' };
}
