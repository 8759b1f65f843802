import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Files } from '../../files/files.ts';
import type { Namespaces } from '../../files/namespaces.ts';
import { formatOf, HEAD_BYTES } from '../../files/text/format.ts';
import { type Page, readPage } from '../../files/text/page.ts';
import { readerOf } from '../../files/text/reader.ts';
import { normalise, quoted } from '../../namespace/paths.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Prompts } from '../../prompt/prompts.ts';
import type { UsedSkill } from '../messages.ts';
import type { Model } from '../models/model.ts';
import { BYTES_PER_TOKEN } from '../tokens.ts';
import { mayNameSkill, skillNamed } from './skill-command.ts';
import { attributes } from './tag.ts';

interface Setting {
  principal: Principal;
  model: Model;
  project: string | undefined;
  signal: AbortSignal;
}

export interface SkillParts {
  namespaces: Namespaces;
  prompts: Prompts;
  policy: Policy;
}

const FOLDER = /\{baseDir\}|\$\{CLAUDE_SKILL_DIR\}/g;

/** The skill that a message calls for, if it does, and its SKILL.md as the model is given it. */
export async function activateSkill(
  text: string,
  { principal, project, model, signal }: Setting,
  { namespaces, prompts, policy }: SkillParts,
): Promise<{ skill: UsedSkill; wording: string } | undefined> {
  if (!mayNameSkill(text)) return undefined;
  const user = userOf(principal);
  return namespaces.use(user.id, signal, async ({ files }) => {
    const catalog = await prompts.skillsFor(
      principal,
      'chat',
      project ? { files, path: project } : undefined,
    );
    const id = skillNamed(text, catalog.list());
    if (id === undefined) return undefined;
    const { name, path, file } = catalog.get(id).skill;
    // A project's skill may be a link to a place that has a rule of its own.
    const target = (await files.find(file)).path;
    if (!policy.mayRead(user, target, 'chat'))
      throw new BerthError('forbidden', `Your security group does not allow reading ${quoted(target)}.`);

    const bytes = Math.min(
      LIMITS.activatedSkillBytes,
      Math.floor((model.context_tokens / 4) * BYTES_PER_TOKEN),
    );
    const { content, next } = await firstPage(files, target, bytes);
    const folder = normalise(path);
    const lines = [
      '[The user has chosen this skill for their message. Follow it. Its relative paths begin at its folder.]',
      `<skill ${attributes({ name, folder })}>`,
      content.trimEnd().replace(FOLDER, () => folder),
      '</skill>',
      next && `[It goes on. Read the rest of ${JSON.stringify(normalise(file))} from line ${next.line}.]`,
    ];
    return { skill: { id, name, path }, wording: lines.filter(Boolean).join('\n') };
  });
}

async function firstPage(files: Files, path: string, pageBytes: number): Promise<Page> {
  return files.read(await files.find(path), async (opened) => {
    const reader = readerOf(opened, files.signal);
    const format = formatOf(await reader.peek(HEAD_BYTES), opened.stat.size <= HEAD_BYTES);
    if (!format) throw new BerthError('invalid_input', `${quoted(path)} is not text. Save it as UTF-8.`);
    return readPage(reader, format, { line: 1, skipBytes: 0 }, { pageBytes, pageLines: Infinity });
  });
}
