import { z } from 'zod';
import type { PromptRequest, Prompts } from '../../prompt/prompts.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';

export type PromptQuery = PromptRequest;

// A caller that fills in a template leaves a parameter empty where it means to leave it out.
const name = z
  .string()
  .max(512)
  .transform((text) => text || undefined)
  .optional();

const OPENING = Buffer.from('{"prefix":');

export function promptRoutes(prompts: Prompts): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/prompt',
      needs: 'namespace.read',
      query: z.strictObject({
        agent: name,
        conversation: name,
        project: name,
        execute_cmd: z.stringbool().optional(),
      }),
      async handle({ principal, query, incoming, outgoing }) {
        const { prefix, tail } = await prompts.get(principal, originOf(incoming).surface, query);
        const body = Buffer.concat([OPENING, prefix.json, Buffer.from(`,"tail":${JSON.stringify(tail)}}`)]);
        outgoing
          .writeHead(200, { 'content-type': 'application/json', 'content-length': body.length })
          .end(body);
        return undefined;
      },
    }),
  ];
}
