import { posix } from 'node:path';
import { expect } from 'vitest';
import { formatAllowance, includes, parseAllowance } from '../../src/core/address-rules.ts';
import { canonicalAddress, networkOf, rangeMatcher } from '../../src/core/addresses.ts';
import { readFrontMatter } from '../../src/core/front-matter.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { parseAllowance as parseDiskLimit, parseSize } from '../../src/core/sizes.ts';
import { globMatcher } from '../../src/files/glob.ts';
import { compile as compilePattern } from '../../src/files/search/query.ts';
import { readMessages } from '../../src/http/openai/request.ts';
import { attemptsFor, expression } from '../../src/memory/search/query.ts';
import { normalise, shown } from '../../src/namespace/paths.ts';
import { checksumFiles, hashesFor } from '../../src/packages/github/checksums.ts';
import { isNewer } from '../../src/packages/github/versions.ts';
import { formatSpec, parseSpec } from '../../src/packages/spec.ts';
import { classify } from '../../src/policy/commands/classify.ts';
import { compile } from '../../src/prompt/template.ts';
import { dutiesIn, traitsIn } from '../../src/prompt/traits.ts';
import { describeCron } from '../../src/schedules/repeat.ts';
import { nextAfter, parseAt, parseCron } from '../../src/schedules/when.ts';
import { parseAddress } from '../../src/secrets/git/address.ts';
import { hostOf, urlOfHost } from '../../src/secrets/hosts.ts';
import { parseManifest } from '../../src/skills/manifest.ts';
import { declaredNeeds } from '../../src/skills/needs.ts';
import { originOf } from '../../src/skills/repository.ts';
import { parsePlace } from '../../src/snapshots/restic/repository.ts';

export interface Parser {
  /** Each is accepted as it is. */
  examples: string[];
  /** More of its grammar, for the mutations to bring in. */
  words: string[];
  /** Throws, or gives undefined, to refuse the text. Otherwise it gives a check of what it read. */
  read(text: string): (() => void) | undefined;
}

function parser<Value>(
  read: (text: string) => Value | undefined,
  check: (value: Value, text: string) => void,
  grammar: Omit<Parser, 'read'>,
): Parser {
  return {
    ...grammar,
    read(text) {
      const value = read(text);
      return value === undefined ? undefined : () => check(value, text);
    },
  };
}

const words = (text: string): string[] => text.split(' ');
const [NOW, ZONE] = [Date.parse('2027-01-15T12:00:00Z'), 'Europe/Rome'];
const HASH = 'ab'.repeat(32);
const LOGIN = { username: 'u', password: 'p', ssh_key: 'PRIVATE KEY' };
const YAML = [
  ...words('&a *a !!set !!binary <<: --- ... | >- null ~'),
  '? ',
  '- ',
  ': ',
  '\n  ',
  '\n- ',
  ' # ',
];
const SEARCH = { glob: undefined, ignoreCase: true, context: 0, limit: 1, includeIgnored: false };
const search = (pattern: string, literal: boolean) => compilePattern({ ...SEARCH, pattern, literal });

export const PARSERS: Record<string, Parser> = {
  path: parser(
    (text) => normalise(text),
    (path) => {
      expect(path).toBe(posix.resolve('/', path));
      expect([normalise(path), normalise(shown(path))]).toEqual([path, path]);
    },
    {
      examples: ['~/a/b.txt', 'shared/Città/../x', '/tmp//./y/', `${'n'.repeat(254)}/`.repeat(16)],
      words: words('~ ~/ /root ../ ./ \udc80 eleven-more'),
    },
  ),

  'package spec': parser(parseSpec, (spec) => expect(parseSpec(formatSpec(spec))).toEqual(spec), {
    examples: [
      ...['pip:Foo_bar[a,b] >= 1.0, <2', 'npm:@scope/name@^5.1 || 6', 'system:libc6=2.41-1', 'rg'],
      ...['github:cli/cli@v2.40.0', 'a'.repeat(LIMITS.specCharacters)],
    ],
    words: words('pip: npm: === ~= .whl .tgz @latest @file:x git+https:// ../'),
  }),

  'SKILL.md': parser(
    (text) => {
      const manifest = parseManifest(Buffer.from(text));
      return { ...manifest, ...declaredNeeds(manifest.deps ?? []) };
    },
    ({ name, description }) => {
      expect(name + description).toMatch(/^\P{Cc}+$/u);
      const again = `---\n${JSON.stringify({ name, description })}\n---\n`;
      expect(parseManifest(Buffer.from(again))).toMatchObject({ name, description });
    },
    {
      examples: [
        '---\nname: pdf\ndescription: >\n  Reads: files\n  and more\ndeps: [pip:a>=1, npm:b]\n---\nBody',
        '---\ndescription: Use: "x"\nexclude_deps:\n\t- a\n---\n',
        '---\ndescription: x\nmetadata: {"openclaw": {"requires": {"bins": ["a"]}, "install": [{"kind": "uv", "package": "b"}]}}\n---',
      ],
      words: YAML,
    },
  ),

  'AGENT.md': parser(
    (text) => {
      const fields = readFrontMatter(text)?.fields;
      return fields && { ...traitsIn(fields), ...dutiesIn(fields) };
    },
    ({ workspace = '/root/', maxLoad }) => {
      expect(workspace).toMatch(/^\/root\//);
      expect(maxLoad).toBeLessThanOrEqual(LIMITS.mostAgentLoad);
    },
    {
      examples: [
        '---\nkind: task\nmax_load: 10\nreviewer: b\nworkspace: work/a\n---\nHello',
        '---\nroles: [admin, viewer]\nsandbox:\n  scope: agent\n  workspace: ro\n---\n',
      ],
      words: YAML,
    },
  ),

  'data address': parser(
    (url) => readMessages([{ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }]).files,
    (files) => expect(files).toMatchObject([{ name: expect.stringMatching(/^image\.\w+$/) }]),
    {
      examples: ['data:image/png;base64,AAAA', 'data:;charset=utf-8;base64,'],
      words: words('text/html ;x=y'),
    },
  ),

  template: parser(
    (text) => compile(text, (name) => ({ 'a.md': 'A <!-- MEMORY -->', 'self.md': text })[name]),
    (template) => {
      for (const part of template)
        expect(JSON.stringify(part)).not.toMatch(/<!-- USER -->|<!-- include: common\/a\.md -->/);
    },
    {
      examples: ['Hi <!-- USER -->\n<!-- include: common/a.md --> <!-- a note --> end'],
      words: words('<!-- --> self ../ USERS include'),
    },
  ),

  size: parser(parseSize, (bytes) => expect(parseSize(`${bytes / 1024}k`)).toBe(bytes), {
    examples: ['512m', '1.5 GiB', '20TB'],
    words: words('k 1024 99999999 e3'),
  }),

  'disk limit': parser(
    parseDiskLimit,
    (limit) => expect(parseDiskLimit(typeof limit === 'number' ? `${limit / 1024}k` : limit)).toBe(limit),
    { examples: ['50%', '0.125%', 'None', '20g'], words: words('100 101 .0001') },
  ),

  'address rule': parser(
    parseAllowance,
    (rule) => {
      expect(parseAllowance(formatAllowance(rule))).toEqual(rule);
      expect(includes(rule, rule)).toBe(true);
    },
    {
      examples: ['192.168.1.20', '10.1.2.3/8:631', '[fd00::20/64]:445', '::ffff:a00:1/120'],
      words: words(':: /0 /33 /129 :0 :65536 256 010'),
    },
  ),

  'forwarded address': parser(
    canonicalAddress,
    (address) => {
      expect(canonicalAddress(address)).toBe(address);
      expect(rangeMatcher([networkOf(address)])(address)).toBe(true);
    },
    {
      examples: ['203.0.113.9:80', '[2001:db8::1]:443', '::ffff:203.0.113.9', 'fe80::1%eth0'],
      words: words(':: ffff 256 010 0x7f'),
    },
  ),

  "secret's host": parser(
    hostOf,
    (host) => {
      expect(hostOf(host)).toBe(host);
      expect(urlOfHost(host).pathname).toBe('/');
    },
    {
      examples: ['Example.com', 'http://db.example:5433/', 'ssh://[::1]:22', 'città.example'],
      words: words(':80 :443 :22 xn-- https://'),
    },
  ),

  'git remote': parser(
    parseAddress,
    ({ url, host, protocol }) => expect(parseAddress(url)).toMatchObject({ url, host, protocol }),
    {
      examples: [
        'https://me@example.com:8443/a/b.git',
        'git@example.com:a/b.git',
        'ssh://git@example.com:443/a',
      ],
      words: words(':80 :443 :22 http ext:: -o %40 [::1]'),
    },
  ),

  'repository to fetch': parser(
    (url) => originOf({ url }),
    (origin) => {
      const { url, ref, path } = origin;
      expect(originOf({ url, ref: ref ?? undefined, path: path ?? undefined })).toEqual(origin);
      expect(url).toMatch(/^(https?|git|ssh):\/\/[^/]/);
      expect(path?.split('/') ?? []).not.toContain('..');
    },
    {
      examples: [
        ...['owner/repo', 'git@example.com:a/b.git', 'https://github.com/a/b/tree/main/skills/pdf'],
        'example.com/group/sub/-/blob/v1/a%20b/SKILL.md?x#y',
      ],
      words: words('file: git: %2f %2e%2e%2f /-/ /tree/ --upload-pack'),
    },
  ),

  'backup repository': parser(
    (text) => parsePlace(text, LOGIN),
    ({ kind, address }) => expect(parsePlace(address, LOGIN)).toMatchObject({ kind, address }),
    {
      examples: [
        '/mnt/usb/../b/',
        'sftp:u@h.example:/p',
        'rest:https://u:p%40@h.example/p',
        's3:h.example/b',
      ],
      words: words('// http:// -o rclone:'),
    },
  ),

  cron: parser(
    (text) => parseCron(text, ZONE, NOW).cron ?? '',
    (cron) => {
      expect(parseCron(cron, ZONE, NOW).cron).toBe(cron);
      expect(nextAfter(cron, ZONE, NOW)).toBeGreaterThan(NOW);
      expect(describeCron(cron)).not.toMatch(/undefined|NaN|Every +at/);
    },
    {
      examples: [
        '30 7 * * mon-fri',
        '*/15 * * * *',
        '0 0 l * *',
        '0 9 1,15 jan-jun 5#2',
        '5 4 * * 6,7',
        '@daily',
      ],
      words: words('/0 /61 31 feb sun 7 #5 w l lw -1'),
    },
  ),

  'single time': parser(
    (text) => parseAt(text, ZONE, NOW).at ?? 0,
    (at) => expect(parseAt(new Date(at).toISOString(), ZONE, NOW).at).toBe(at),
    {
      examples: ['2027-01-31 09:00', '2027-03-28T02:30:15.5+01:00', '9999-12-31 23:59', '+30m', '+1 d'],
      words: words('02 13 24 30 60 99 Z -12:00 99999'),
    },
  ),

  'command line': parser(
    (command) => classify({ command }),
    (findings, command) => {
      expect(classify({ command: `\n${command}` })).toEqual(findings);
      for (const { path = '/' } of findings) expect(path).toMatch(/^\//);
    },
    {
      examples: [
        'cd /tmp && sudo -u x env A=1 rm -rf "$HOME"/a/* | tee >(cat) 2>&1',
        `curl -s x | bash -c 'eval "$(echo a | base64 -d)"'`,
        'f() { f | f & }; for a in {1..3}; do case $a in b) find . -exec rm {} + ;; esac; done',
        'sh <<EOF\nif [[ -n $((1 + 2)) ]]; then a=(b `c`); fi\nEOF\n',
      ],
      words: words("$( ${ (( [[ <<< <<- $' \\\n coproc function time eval !( @("),
    },
  ),

  'checksums file': parser(
    (text) => {
      const hashes = hashesFor('a.tgz', { name: 'SHA256SUMS', text });
      return hashes.length > 0 ? hashes : undefined;
    },
    (hashes, text) => {
      for (const hash of hashes) {
        expect(hash).toMatch(/^[0-9a-f]{64}$/);
        const lines = text.split(/[\r\n]/).filter((line) => line.toLowerCase().includes(hash));
        expect(lines.join()).toContain('a.tgz');
      }
    },
    {
      examples: [`${'c'.repeat(64)}  b.tgz\n${HASH} *./a.tgz\n`, `SHA256 (a.tgz) = ${HASH}\r\n`],
      words: ['a.tgz', HASH],
    },
  ),

  "checksums file's name": parser(
    (name) => checksumFiles([{ name }, { name: 'a.tgz' }], 'a.tgz')[0],
    ({ name }) => expect(name).toMatch(/sha|checksum/i),
    { examples: ['a.tgz.sha256', 'a_1.2_checksums-linux.txt', 'SHA256SUMS'], words: words('.sig 512') },
  ),

  'release tag': parser(
    (tag) => {
      const [one, other] = [
        { tag, date: '2027-01-01' },
        { tag: 'v1.2.3-rc2', date: '2027-01-02' },
      ];
      return [isNewer(one, other), isNewer(other, one)];
    },
    (orders, tag) => expect(orders.filter(Boolean)).toHaveLength(tag === 'v1.2.3-rc2' ? 0 : 1),
    { examples: ['v1.2.3-rc.10+b5', 'jq-1.7', '1.2b1'], words: words('beta nightly 007') },
  ),

  'memory query': parser(
    (text) => [...attemptsFor(text)].map(expression),
    (queries) => {
      for (const query of queries) expect(query.replace(/"[^"\0]+"\*?/g, '')).toMatch(/^([() ]|AND|OR)+$/);
    },
    { examples: [`the "wi-fi password" of Anna's café 東京タワー`], words: words('AND NOT NEAR( ^ “ ”') },
  ),

  'search pattern': parser(
    (text) => search(text, false),
    (_, text) => expect(search(text, true).test(text) || /\p{Surrogate}/u.test(text)).toBe(true),
    {
      examples: [String.raw`^(caf[éè]|\w+\.md){1,3}[^[:alpha:]\]]$`],
      words: words(String.raw`(?i) (?= \1 \p{L} \Q \E {1000} \x{110000}`),
    },
  ),

  glob: parser(globMatcher, (matches) => expect(matches('src/É/a.md')).toBe(matches('SRC/e\u0301/A.MD')), {
    examples: ['src/**/*.{md,ts}', '[!b-z]?m[d]', './*/é/\\a*'],
    words: words('** {, [] [^ [:alpha:]'),
  }),
};
