import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { packagePath } from '../../src/core/package.ts';

const BLOCK = /^```(\w*)\n(.*?)^```$/gms;
const SPAN = /`([^`]+)`/g;

const pages = [
  'README.md',
  ...['docs', 'agents', 'skills'].flatMap((folder) =>
    readdirSync(packagePath(folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.md'))
      .map((name) => join(folder, name)),
  ),
];
const read = (page: string): string => readFileSync(packagePath(page), 'utf8');
const prose = (page: string): string => read(page).replace(BLOCK, '');

test('every relative link leads to a file, and to a heading of it', () => {
  const links = pages.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
  expect(links.length).toBeGreaterThan(200);
  const broken = links.filter(({ page, link }) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(packagePath(target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README lists every page of the manual', () => {
  const listed = linksOf('README.md');
  expect(pages.filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual([]);
});

test('every `berth` command in the docs has verbs and flags that exist', () => {
  const program = createProgram();
  const commands = pages.flatMap((page) => commandsOf(page).map((words) => ({ page, words })));
  expect(commands.length).toBeGreaterThan(150);
  const unknown = commands.flatMap(({ page, words }) =>
    unknownIn(program, words).map((word) => `${page}: ${word} in berth ${words.join(' ')}`),
  );
  expect(unknown).toEqual([]);
  expect(unknownIn(program, ['user', 'ad'])).toEqual(['ad']);
  expect(unknownIn(program, ['snapshot', '--user', 'ann', 'take', '--al'])).toEqual(['--al']);
});

function linksOf(page: string): string[] {
  const found = prose(page)
    .replace(SPAN, 'code')
    .matchAll(/\]\(([^)\s]+)\)|<img src="([^"]+)"/g);
  return [...found].map(([, link, image]) => link ?? image).filter((link) => !/^\w+:/.test(link));
}

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  return [...prose(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** The words after each `berth` that begins a command, in a shell block or in running text. */
function commandsOf(page: string): string[][] {
  const blocks = [...read(page).matchAll(BLOCK)].flatMap(([, language, code]) => {
    const lines = code.replaceAll('\\\n', ' ').split('\n');
    if (language === 'console') return lines.filter((line) => line.startsWith('$ '));
    return language === 'sh' ? lines : [];
  });
  const spans = [...prose(page).matchAll(SPAN)].map(([, code]) => code);
  return [...blocks, ...spans].flatMap((line) => {
    const plain = line.replace(/'[^']*'|"[^"]*"/g, 'text').replace(/ #.*/, '');
    const found = plain.matchAll(/(?:^|[$|&] |\$\(|npx |sudo |=\S+ |exec berth )berth\s([^|&)]+)/g);
    return [...found].map(([, words]) => words.trim().split(/\s+/));
  });
}

function unknownIn(program: Command, words: string[]): string[] {
  const path = [program];
  for (let index = 0; index < words.length; index++) {
    const word = words[index];
    const command = path[path.length - 1];
    if (word === '--') break;
    if (/^--?[a-z]/.test(word)) {
      const [flag, value] = word.split('=');
      const option = path
        .flatMap(({ options }) => options)
        .find(({ long, short }) => [long, short].includes(flag));
      if (!option) return [word];
      if (option.required && value === undefined) index++;
    } else if (command.commands.length > 0) {
      const verb = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
      if (!verb) return [word];
      path.push(verb);
    } else if (command.name() === 'exec') {
      // The rest is the user's own command.
      break;
    }
  }
  return [];
}
