import type { PromptQuery } from '../http/routes/prompt.ts';
import type { Installed } from '../skills/installer.ts';
import type { Skill, WritableScope } from '../skills/skill.ts';
import { path, type RequestOptions, type Transport } from './transport.ts';

export function skillsApi(http: Transport) {
  return {
    skills: {
      list: () => http.json<{ skills: Skill[] }>('GET', '/v1/skills'),
      /** `name` is the ZIP's own, and `folder` chooses among several skills in it. */
      upload: (
        zip: RequestOptions['body'],
        query: { scope?: WritableScope; name?: string; folder?: string } = {},
      ) => http.json<Installed>('POST', '/v1/skills', { body: zip, query }),
      delete: (scope: WritableScope, id: string) =>
        http.json<{ scope: WritableScope; id: string }>('DELETE', path`/v1/skills/${scope}/${id}`),
      restore: (scope: WritableScope, id: string) =>
        http.json<Installed>('POST', path`/v1/skills/${scope}/${id}/restore`),
    },

    prompt: (query: PromptQuery = {}) =>
      http.json<{ prefix: string; tail: string }>('GET', '/v1/prompt', { query: { ...query } }),
  };
}
