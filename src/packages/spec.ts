import validRange from 'semver/ranges/valid.js';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

export const PACKAGE_KINDS = ['pip', 'npm', 'system', 'github'] as const;
export type PackageKind = (typeof PACKAGE_KINDS)[number];

export interface PackageSpec {
  kind: PackageKind;
  /** As its source knows it: `scikit-image`, `@scope/name`, `gh`, `owner/repo`. */
  name: string;
  /** What follows the name in the source's own syntax, such as `[binary]>=3`, `@^5` or `=1.7-1`. May be empty. */
  pin: string;
}

const PIP_CLAUSE = '(?:[<>]=?|[=!~]=|===)[a-z0-9][a-z0-9.*+!_-]*';

// No name starts with a dash or can spell a path or an address, so each is safe as an argument.
const GRAMMARS: Record<PackageKind, { pattern: RegExp; example: string }> = {
  pip: {
    pattern: new RegExp(
      String.raw`^([a-z0-9](?:[\w.-]*[a-z0-9])?)((?:\[[\w.,-]+\])?(?:${PIP_CLAUSE}(?:,${PIP_CLAUSE})*)?)$`,
      'i',
    ),
    example: 'pip:requests>=2.31',
  },
  npm: { pattern: /^((?:@[a-z0-9][\w.-]*\/)?[a-z0-9][\w.-]*)(@.+)?$/i, example: 'npm:typescript@5' },
  system: { pattern: /^([a-z0-9][a-z0-9.+-]*[a-z0-9+])(=[0-9][a-z0-9.+:~*-]*)?$/i, example: 'system:jq' },
  github: {
    pattern: /^([a-z0-9][a-z0-9-]*\/(?!\.\.?(?:@|$))[\w.-]+)(@\w[\w.+/-]*)?$/i,
    example: 'github:cli/cli@v2.40.0',
  },
};

/** What people call a program, and the Debian package that has it. */
const SYSTEM_ALIASES = new Map([
  ['convert', 'imagemagick'],
  ['fd', 'fd-find'],
  ['ffprobe', 'ffmpeg'],
  ['github-cli', 'gh'],
  ['magick', 'imagemagick'],
  ['node', 'nodejs'],
  ['pdftoppm', 'poppler-utils'],
  ['pdftotext', 'poppler-utils'],
  ['pip', 'python3-pip'],
  ['pip3', 'python3-pip'],
  ['poppler', 'poppler-utils'],
  ['python', 'python-is-python3'],
  ['rg', 'ripgrep'],
  ['soffice', 'libreoffice'],
  ['sqlite', 'sqlite3'],
  ['tesseract', 'tesseract-ocr'],
]);

/** A bare name is a system package. */
export function parseSpec(text: string): PackageSpec {
  const [, prefix = 'system', rest = ''] = /^(?:([a-z0-9]+)\s*:)?(.*)$/is.exec(text.trim()) ?? [];
  const kind = PACKAGE_KINDS.find((each) => each === prefix.toLowerCase());
  if (!kind) throw refusal(text, 'Start it with pip:, npm:, system: or github:.');
  if (rest.length > LIMITS.specCharacters)
    throw refusal(text, `Its name and version may have ${LIMITS.specCharacters} characters.`);

  // pip allows spaces around its operators, and requirements files often have them.
  const written = kind === 'pip' ? rest.trim().replace(/\s*([<>=!~,[\]])\s*/g, '$1') : rest.trim();
  const [, name, pin = ''] = GRAMMARS[kind].pattern.exec(written) ?? [];
  // pip and npm would take such a name for a file to install.
  const namesFile = kind !== 'github' && /\.(whl|zip|tgz|tar|tar\.\w+|deb)$/i.test(name ?? '');
  if (!name || namesFile || (kind === 'npm' && pin && !isNpmVersion(pin.slice(1)))) {
    throw refusal(text, `Write a name and an optional version, as in ${GRAMMARS[kind].example}.`);
  }
  return { kind, name: canonicalName(kind, name), pin };
}

export function formatSpec({ kind, name, pin }: PackageSpec): string {
  return `${kind}:${name}${pin}`;
}

/** Two spellings of one package give the same name. */
export function canonicalName(kind: PackageKind, name: string): string {
  if (kind === 'npm') return name;
  const lower = name.toLowerCase();
  if (kind === 'pip') return lower.replace(/[-_.]+/g, '-');
  return kind === 'system' ? (SYSTEM_ALIASES.get(lower) ?? lower) : lower;
}

/** A range or a tag, never a path, an address or another package. */
function isNpmVersion(version: string): boolean {
  return /^[a-z][a-z0-9-]*$/i.test(version) || validRange(version) !== null;
}

function refusal(text: string, advice: string): BerthError {
  return new BerthError('invalid_input', `${JSON.stringify(text.slice(0, 80))} is not a package. ${advice}`);
}
