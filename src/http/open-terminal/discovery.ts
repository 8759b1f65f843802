import type { Prompts } from '../../prompt/prompts.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';
import { BASE } from './base.ts';
import { chatIdOf } from './chat.ts';
import { type Operation, specOf } from './operation.ts';

const DIALECT = `## Your tools here

execute_cmd is called run_command, edit_file is replace_file_content, and grep_files is grep_search. For a tool that you \
lack, use the shell. A relative path starts in the working directory, which the user can change, so write ~/shared, ~/projects, ~/skills and ~/docs in full. \
Call display_file for each file that you make for the user.`;

/** Asked when a connection is saved, and before each message. None of it makes an account or wakes a computer. */
export function discoveryRoutes(operations: Operation[], tools: Pipeline, prompts: Prompts): Route[] {
  const door = { method: 'GET', needs: 'identified', discovery: true, makesNoAccount: true } as const;
  return [
    route({
      ...door,
      path: `${BASE}/api/config`,
      handle: () => ({ features: { terminal: true, notebooks: false, system: true } }),
    }),
    route({
      ...door,
      path: `${BASE}/openapi.json`,
      handle: ({ principal }) =>
        specOf(operations.filter(({ like }) => !principal.user || tools.offers(principal, like, 'terminal'))),
    }),
    route({
      ...door,
      path: `${BASE}/system`,
      async handle({ principal, incoming }) {
        // What it fetches for no user, chat or browser, Open WebUI keeps for everybody. That must hold nothing of one person's.
        const isPersonal = principal.acting || chatIdOf(incoming) || incoming.headers.origin;
        const reader = isPersonal ? principal : { ...principal, user: undefined };
        const origin = { ...originOf(incoming), surface: 'terminal' } as const;
        const text = await prompts.instructions(reader, origin, { hurried: true });
        const account = reader.user ? ` Their username in Berth is ${reader.user.username}.` : '';
        return { prompt: `${text.trimEnd()}\n\n${DIALECT}${account}` };
      },
    }),
  ];
}
