import { BerthError } from '../../core/errors.ts';

export type Architecture = 'amd64' | 'arm64';

// Sources of regular expressions, each for one word of a file's name.
const SPELLINGS = {
  amd64: '(?:x86[_-]64|amd64|x64)(?:v1)?',
  arm64: 'aarch_?64|arm[_-]?64|armv8',
  otherCpu:
    'i?[3-6]86|x86|x32|ia32|32-?bit|linux32|arm(?:32|v?[5-7]\\w*?|el|hf)?|aarch32|(?:x86_64|amd64)_?v[2-4]|' +
    '(?:ppc|powerpc|mips|riscv|loong|sparc|s390|wasm)[a-z0-9]*',
  bits: '64-?bit',
  linux: '(?:many)?linux(?:32|64|static|x64|amd64|arm64)?|ubuntu|debian',
  otherSystem:
    'darwin|apple|mac(?:os)?x?|osx|ios|win(?:dows)?(?:32|64)?|msvc|mingw(?:32|64)?|cygwin|android(?:eabi)?|' +
    '(?:free|net|open)bsd|dragonfly(?:bsd)?|solaris|illumos|aix|plan9|haiku|wasi|ohos',
  musl: 'musl|alpine',
  filler: 'unknown|pc|gnu|glibc|static|bin',
  notProgram: 'src|sources?|debug|debuginfo|dbg|dbgsym|symbols|sbom|checksums?|sha\\d+(?:sums?)?',
} as const;

export type Trait = keyof typeof SPELLINGS;

const wordOf = (source: string): RegExp => new RegExp(`(?<![a-z0-9])(?:${source})(?![a-z0-9])`, 'gi');
const PATTERNS = Object.entries(SPELLINGS).map(
  ([trait, source]) => [trait as Trait, wordOf(source)] as const,
);
const { amd64, arm64, otherCpu, bits, linux, musl } = SPELLINGS;
const PLATFORM = wordOf([amd64, arm64, otherCpu, bits, linux, musl].join('|'));
const VERSION = /[-_.]v?\d+(?:\.\d|[-_]|$)/i;

/** Takes the spelling of Node, of Docker or of `uname`. */
export function architectureOf(name: string): Architecture {
  const { traits } = readName(name);
  if (traits.has('amd64')) return 'amd64';
  if (traits.has('arm64')) return 'arm64';
  throw new BerthError(
    'invalid_input',
    `GitHub tools need amd64 or arm64, and this box is ${name}. Try system:.`,
  );
}

/** What a file's name says of its platform, and its other words, less numbers. */
export function readName(name: string): { traits: Set<Trait>; words: string[] } {
  const traits = new Set<Trait>();
  let rest = name.replace(/linux(?=x64|x86|amd64|arm|aarch)/i, 'linux-').replace(/linux64/i, 'linux-x64');
  // Before the rest, or `x86_64_v3`, which older processors cannot run, would read as `x86_64`.
  if (/(?:x86_64|amd64)[_-]?v[2-4](?![.\d])/i.test(rest)) traits.add('otherCpu');
  for (const [trait, pattern] of PATTERNS) {
    const without = rest.replace(pattern, '-');
    if (without !== rest) traits.add(trait);
    rest = without;
  }
  return { traits, words: rest.split(/[^a-z0-9]+/i).filter((word) => !/^v?\d*$/i.test(word)) };
}

/** `yq_linux_amd64` and `shfmt_v3.8.0_linux_amd64` are meant to be called `yq` and `shfmt`. */
export function commandName(file: string, repository: string): string {
  const own = file.toLowerCase().startsWith(repository) ? repository.length : 0;
  const platform = [...file.matchAll(PLATFORM)].find(({ index }) => index >= own);
  if (!platform) return file;
  const name = file
    .slice(0, platform.index)
    .replace(/(?<![-_.])(?:[-_.]+(?:unknown|pc|static)){0,3}[-_.]*$/i, '');
  const version = name.slice(own).search(VERSION);
  if (name) return version < 0 ? name : name.slice(0, own + version);
  // `linux-amd64` has no name of its own, where `arm-none-eabi-gcc` has.
  return readName(file.toLowerCase().replace(repository, '')).words.length === 0 ? repository : file;
}
