import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { forModels } from '../../src/core/model-schema.ts';
import { describeApi } from '../../src/http/openapi/document.ts';
import { NOTES } from '../../src/http/openapi/notes.ts';
import { referencePage } from '../../src/http/openapi/reference.ts';
import type { Document, Operation } from '../../src/http/openapi/shapes.ts';
import { SUMMARIES } from '../../src/http/openapi/summaries.ts';
import { route } from '../../src/http/route.ts';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';

// At this level the daemon logs its router's own table.
const berth = sharedBerth({ env: { BERTH_LOG_LEVEL: 'debug' } });
const ajv = new Ajv2020({ strict: false, validateFormats: false });
const JSON_TYPE = 'application/json';
let document: Document;
let operations: (Operation & { method: string; path: string })[];
let ada: Member;

beforeAll(async () => {
  document = await (await fetch(`${berth.url}/openapi.json`)).json();
  operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
    })),
  );
  ajv.addSchema(document, 'api');
  ada = await berth.addUser();
});

function faults(where: (string | number)[], value: unknown) {
  const pointer = where.map((part) => encodeURIComponent(String(part).replaceAll('/', '~1'))).join('/');
  const check = ajv.getSchema(`api#/${pointer}/schema`);
  return check(value) ? [] : check.errors;
}

const replyAt = (method, path, status, type = JSON_TYPE) =>
  status < 300
    ? ['paths', path, method.toLowerCase(), 'responses', status, 'content', type]
    : ['components', 'responses', 'Refusal', 'content', type];

const asAda = (method, path, json) =>
  berth.fetch(method, path, { body: JSON.stringify(json), headers: { 'x-berth-user': ada.name } });

test('the document is valid OpenAPI 3.1, and needs no key', async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
});

test('it has every route of the API and every tool, and no page', async () => {
  const [{ routes }] = berth.logged('routes');
  const { tools } = await berth.admin.tools.list();
  const expected = [
    ...routes.filter((one) => / \/v1\//.test(one) && one !== 'POST /v1/tools/:name'),
    ...tools.map(({ name }) => `POST /v1/tools/${name}`),
    'GET /healthz',
  ].map((one) => one.replace(/:(\w+)(\{.*?\})?/g, '{$1}'));
  const described = operations.map(({ method, path }) => `${method} ${path}`);
  expect(expected.filter((one) => !described.includes(one))).toEqual([]);
  expect(described.filter((one) => / \/($|assets|sign-in|reference|open-terminal)/.test(one))).toEqual([]);
  expect(Object.keys({ ...SUMMARIES, ...NOTES }).filter((key) => !routes.includes(key))).toEqual([]);

  expect(operations.filter(({ summary }) => !summary).map(({ operationId }) => operationId)).toEqual([]);

  for (const { name, description, input_schema } of tools) {
    const { post } = document.paths[`/v1/tools/${name}`];
    expect(post.description).toContain(description);
    expect(input_schema).toEqual(forModels(post.requestBody.content[JSON_TYPE].schema));
  }
});

test('the build found the shape of every reply under /v1', () => {
  const shapeless = operations.filter(({ path, responses }) => {
    const content = (responses[200] ?? responses[201])?.content;
    return path.startsWith('/v1/') && content && !Object.values(content).every(({ schema }) => schema);
  });
  expect(shapeless.map(({ operationId }) => operationId)).toEqual([]);
});

test('real replies and refusals fit their schemas', async () => {
  const calls = [
    ['POST', '/v1/runtime/ensure'],
    ['POST', '/v1/projects', { name: 'Garden' }],
    ['POST', '/v1/tools/write_file', { path: 'a.txt', content: 'milk' }],
    ['POST', '/v1/tools/read_file', { path: 'a.txt' }],
    ['POST', '/v1/tools/list_files', {}],
    ['POST', '/v1/tools/grep_files', { pattern: 'milk', path: 'a.txt' }],
    ['POST', '/v1/tools/delete_file', { path: 'a.txt' }],
    ['POST', '/v1/tools/execute_cmd', { command: 'echo hi' }],
    ['POST', '/v1/tools/list_items', { type: 'agents' }],
    ...['me', 'runtime', 'tools', 'prompt', 'projects', 'skills', 'trash', 'secrets', 'sandboxes'].map(
      (name) => ['GET', `/v1/${name}`],
    ),
  ].map((call) => [asAda, ...call]);
  const admins = ['/healthz', '/v1/me', '/v1/users', '/v1/keys', '/v1/groups', '/v1/audit', '/v1/image'].map(
    (path) => [() => berth.fetch('GET', path), 'GET', path],
  );
  for (const [send, method, path, json] of [...calls, ...admins]) {
    const reply = await send(method, path, json);
    expect(reply.ok, path).toBe(true);
    expect(faults(replyAt(method, path, reply.status), await reply.json()), path).toEqual([]);
  }
  const refused = await asAda('POST', '/v1/tools/read_file', {});
  expect(faults(replyAt('', '', refused.status), await refused.json())).toEqual([]);
  expect(faults(replyAt('POST', '/v1/tools/read_file', 200), { text: '', data: { content: 1 } })).not.toEqual(
    [],
  );
});

test('each line of an event stream fits its schema', async () => {
  const reply = await asAda('POST', '/v1/exec', { command: 'echo hi' });
  const events = (await reply.text())
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const where = replyAt('POST', '/v1/exec', 200, reply.headers.get('content-type'));
  expect(events.map(({ type }) => type)).toEqual(['start', 'stdout', 'exit']);
  expect(events.flatMap((event) => faults(where, event))).toEqual([]);
  expect(faults(where, { type: 'exit' })).not.toEqual([]);
});

test('raw bytes, keys and the acting headers are described where they apply', () => {
  const { put } = document.paths['/v1/files/content'];
  const acting = { $ref: '#/components/parameters/X-User-Id' };
  expect(Object.keys(put.requestBody.content)).toEqual(['application/octet-stream']);
  expect(put.parameters).toContainEqual(acting);
  expect(put.security).toBeUndefined();
  expect(document.paths['/v1/keys'].post.parameters).not.toContainEqual(acting);
  expect(document.paths['/v1/sign-in'].post.security).toEqual([]);
});

test('a route that nobody has described appears from what it declares, and its text stays text', () => {
  const added = route({
    method: 'POST',
    path: '/v1/boats/:name',
    needs: 'admin',
    status: 201,
    query: z.object({ dry: z.stringbool().optional(), dock: z.string() }),
    body: z.object({ length: z.number().describe('<script>') }),
    handle: () => ({}),
  });
  const described = describeApi([added], { routes: {}, schemas: {} });
  expect(described.paths['/v1/boats/{name}'].post).toMatchObject({
    description: 'Needs the `admin` scope.',
    parameters: [
      { name: 'name', in: 'path', required: true },
      { name: 'dry', in: 'query', required: false, schema: { type: 'boolean' } },
      { name: 'dock', in: 'query', required: true },
    ],
    requestBody: { required: true, content: { [JSON_TYPE]: { schema: { required: ['length'] } } } },
    responses: { 201: {}, default: {} },
  });
  expect(referencePage(described)).toContain('<p>&lt;script&gt;</p>');
});

test('the reference page has every operation, and all that it links to is here', async () => {
  const reply = await fetch(`${berth.url}/reference`);
  const page = await reply.text();
  expect(reply.headers.get('content-security-policy')).toMatch(/^default-src 'none'; style-src 'self'/);
  expect(operations.filter(({ operationId }) => !page.includes(`id="${operationId}"`))).toEqual([]);
  const links = new Set([...page.matchAll(/(?:href|src)="([^"]*)"/g)].map(([, link]) => link));
  expect(links).toContain('/assets/reference.css');
  for (const link of links) {
    expect(link).toMatch(/^(#|\/(?!\/))/);
    expect(
      link.startsWith('#') ? page.includes(`id="${link.slice(1)}"`) : (await fetch(berth.url + link)).ok,
      link,
    ).toBe(true);
  }
});
