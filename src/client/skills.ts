import type { PromptQuery } from '../http/routes/prompt.ts';
import type { InstalledSkill, PreviousSkill } from '../skills/installer.ts';
import type { SkillOverview } from '../skills/overview.ts';
import type { Skill, SkillScope, WritableScope } from '../skills/skill.ts';
import { ApiError } from './errors.ts';
import { path, type RequestOptions, type Transport } from './transport.ts';

export interface FromGit {
  scope?: WritableScope;
  /** The skill's folder, in a repository that has several. */
  folder?: string;
  ref?: string;
}

export function skillsApi(http: Transport) {
  return {
    skills: {
      list: () => http.json<{ skills: Skill[] }>('GET', '/v1/skills'),
      overview: (scope: SkillScope, id: string) =>
        http.json<SkillOverview>('GET', path`/v1/skills/${scope}/${id}/overview`),
      /** What `restore` can bring back for the caller. */
      previous: () => http.json<{ previous: PreviousSkill[] }>('GET', '/v1/skills/previous'),
      addFromGit: (url: string, options: FromGit = {}) => addFromGit(http, url, options),
      /** `name` is the ZIP's own, and `folder` chooses among several skills in it. */
      upload: (
        zip: RequestOptions['body'],
        query: { scope?: WritableScope; name?: string; folder?: string } = {},
      ) => http.json<InstalledSkill>('POST', '/v1/skills', { body: zip, query }),
      delete: (scope: WritableScope, id: string) =>
        http.json<{ scope: WritableScope; id: string }>('DELETE', path`/v1/skills/${scope}/${id}`),
      restore: (scope: WritableScope, id: string) =>
        http.json<InstalledSkill>('POST', path`/v1/skills/${scope}/${id}/restore`),
    },

    prompt: (query: PromptQuery = {}) =>
      http.json<{ prefix: string; tail: string }>('GET', '/v1/prompt', { query: { ...query } }),
  };
}

/** Fetches it in the user's computer, installs it from there, and removes what was fetched. */
async function addFromGit(http: Transport, url: string, options: FromGit): Promise<InstalledSkill> {
  const { scope = 'mine', folder, ref } = options;
  const call = (tool: string, json: object) =>
    http.json<{ data: InstalledSkill }>('POST', `/v1/tools/${tool}`, { json });
  const scrap = `/tmp/berth-skill-${crypto.getRandomValues(new Uint32Array(2)).join('-')}`;
  // A skill with no name takes that of its folder.
  const name = `${url}/${folder ?? ''}`.split('/').findLast((part) => /[^.]/.test(part)) ?? 'skill';
  const to = `${scrap}/${name.replace(/(.)\.git$/, '$1')}`;
  try {
    await call('fetch_repo', { url, ref, path: folder, to });
    return (await call('skill_register', { scope, path: to })).data;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // It should name folders as the repository has them.
    const message = error.message
      .replaceAll(`${to}/`, folder ? `${folder}/` : '')
      .replaceAll(`${scrap}/`, '');
    throw new ApiError({ code: error.code, message, details: error.details }, error.status);
  } finally {
    await call('delete_file', { path: scrap, recursive: true }).catch(() => undefined);
  }
}
