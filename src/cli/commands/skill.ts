import { createReadStream, existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { ApiError, type Client } from '../../client/index.ts';
import { clip } from '../../core/clip.ts';
import { BerthError } from '../../core/errors.ts';
import type { InstalledSkill } from '../../skills/installer.ts';
import type { Skill, WritableScope } from '../../skills/skill.ts';
import { connect, connectAsUser, userOption } from '../connect.ts';
import { printable, show, table } from '../output.ts';

interface AddOptions {
  global?: boolean;
  folder?: string;
  ref?: string;
}

const GLOBAL = ['-g, --global', 'for everybody; needs an admin key'] as const;

export function addSkillCommands(program: Command): void {
  const skill = program.command('skill').description('install and manage skills').addOption(userOption());
  // Acting for somebody drops the admin's rights, and BERTH_USER may be set for other commands.
  const api = (options?: AddOptions): Client => (options?.global ? connect(skill) : connectAsUser(skill));

  skill
    .command('list')
    .description('list skills by priority, broken and shadowed ones too')
    .action(async () => {
      const result = await api().skills.list();
      show(skill, result, table(result.skills.map(row), 'There are no skills.'));
    });

  skill
    .command('search <words...>')
    .description('find skills by their names and descriptions')
    .action(async (words: string[]) => {
      const { data } = await api().tools.call('skill_search', { query: words.join(' '), limit: 10 });
      const found = table(data.hits.map(row), 'No skill has those words.');
      show(skill, data, [found, data.notice].filter(Boolean).join('\n'));
    });

  skill
    .command('add <source>')
    .description('install or replace a skill from a folder, a ZIP or a git address')
    .option(...GLOBAL)
    .option('--folder <path>', "the skill's folder, in a source that has several")
    .option('--ref <ref>', 'a branch, a tag or a commit')
    .action(async (source: string, options: AddOptions) => {
      const added = await (existsSync(source) ? upload : fetchAndRegister)(api(options), source, options);
      const next = `\`berth skill deps ${added.id} --user <name>\` checks the packages that it needs.`;
      show(skill, added, `${added.replaced ? 'Replaced' : 'Installed'} ${added.path}. ${next}`);
    });

  skill
    .command('deps <id>')
    .description("check a skill's packages in a person's computer")
    .option('--install', 'install the missing ones that its author listed')
    .option('--confirm <specs...>', 'install these guessed ones')
    .action(async (id: string, options: { install?: boolean; confirm?: string[] }) => {
      const { data, text } = await api().tools.call('skill_deps', { id, ...options });
      show(skill, data, text.split('\n').map(printable).join('\n'));
    });

  skill
    .command('delete <id>')
    .description('remove a skill')
    .option(...GLOBAL)
    .action(async (id: string, options: AddOptions) => {
      const result = await api(options).skills.delete(scopeOf(options), id);
      show(skill, result, `Deleted ${printable(id)}. \`berth skill restore\` brings it back.`);
    });

  skill
    .command('restore <id>')
    .description('bring back the version that was last replaced or deleted')
    .option(...GLOBAL)
    .action(async (id: string, options: AddOptions) => {
      const restored = await api(options).skills.restore(scopeOf(options), id);
      show(skill, restored, `Restored ${printable(restored.path)}.`);
    });
}

async function upload(client: Client, source: string, options: AddOptions): Promise<InstalledSkill> {
  const scope = scopeOf(options);
  const path = resolve(/^skill\.md$/i.test(basename(source)) ? dirname(source) : source);
  if (!statSync(path).isDirectory()) {
    return client.skills.upload(createReadStream(path), {
      scope,
      name: basename(path),
      folder: options.folder,
    });
  }
  const { zipFolder } = await import('../zip-folder.ts');
  const folder = join(path, options.folder ?? '');
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new BerthError('not_found', `${source} has no folder ${options.folder}.`);
  }
  return client.skills.upload(await zipFolder(folder), { scope, name: basename(folder) });
}

async function fetchAndRegister(
  { skills }: Client,
  url: string,
  options: AddOptions,
): Promise<InstalledSkill> {
  if (!/^\w[\w+.-]*[:@]|^[\w-]+(\.[\w-]+)+\//.test(url)) {
    throw new BerthError(
      'not_found',
      `${url} does not exist. For a repository on GitHub, write github:owner/repo.`,
    );
  }
  try {
    return await skills.addFromGit(url, {
      scope: scopeOf(options),
      folder: options.folder,
      ref: options.ref,
    });
  } catch (error) {
    if (!options.global || !(error instanceof ApiError && error.code === 'forbidden')) throw error;
    const advice = "Use an admin's personal key, or clone it yourself and add that folder.";
    throw new BerthError(
      'forbidden',
      `A skill for everybody is fetched in an admin's own computer. ${advice}`,
    );
  }
}

function scopeOf(options: AddOptions): WritableScope {
  return options.global ? 'global' : 'mine';
}

function row({ id, scope, description, problem, shadowed_by }: Skill): Record<string, string> {
  const state = problem ? 'broken' : shadowed_by ? 'shadowed' : 'ready';
  return { id, scope, state, about: problem ?? clip(description, 80) };
}
