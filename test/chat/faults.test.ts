import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connect, inDialect } from '../../src/chat/models/connect.ts';
import { faultOf, waitAfter } from '../../src/chat/models/faults.ts';
import { readReply } from '../../src/chat/models/reply.ts';
import { LIMITS } from '../../src/core/limits.ts';

const KEY = 'sk-very-private';
const read = (cause: unknown) => faultOf(cause, { name: 'p', key: KEY });
const http = (statusCode: number, body: unknown = {}, responseHeaders = {}) => ({
  statusCode,
  message: 'Status text',
  responseBody: JSON.stringify(body),
  responseHeaders,
});
const says = (status: number, message: string, more = {}) => http(status, { error: { message, ...more } });
const broken = (code: string) =>
  new TypeError('fetch failed', { cause: Object.assign(new Error(), { code }) });

test.each([
  [says(400, 'prompt is too long: 210000 tokens > 200000 maximum'), 'overflow', false],
  [says(400, 'Too long', { code: 'context_length_exceeded' }), 'overflow', false],
  [says(400, 'the request exceeds the available context size, try increasing it'), 'overflow', false],
  [
    says(500, 'input (900 tokens) is too large to process. increase the physical batch size'),
    'overflow',
    false,
  ],
  [says(400, "This model's maximum prompt length is 131072"), 'overflow', false],
  [says(400, 'Please reduce the length of the messages or completion'), 'overflow', false],
  [http(400, { object: 'error', message: 'longer than the maximum model length' }), 'overflow', false],
  [says(400, "Invalid 'input[0]': maximum input length is 8192 tokens."), 'overflow', false],
  [http(413), 'overflow', false],
  [says(429, 'Request too large for this context length per minute'), 'rate_limited', true],
  [says(429, 'Quota', { type: 'insufficient_quota' }), 'no_credit', false],
  [says(429, 'Limit', { details: { error_code: 'enforced_spend_limit_reached' } }), 'no_credit', false],
  [says(400, 'You have reached your specified workspace API usage limits.'), 'no_credit', false],
  [says(400, 'Your credit balance is too low to access the Anthropic API.'), 'no_credit', false],
  [http(402), 'no_credit', false],
  [http(401), 'bad_key', false],
  [says(400, 'API key not valid. Please pass a valid API key.'), 'bad_key', false],
  [http(400, { error: 'Incorrect API key provided: xa***12.' }), 'bad_key', false],
  [says(403, 'Your input was flagged by moderation'), 'refused', false],
  [http(404), 'not_found', false],
  [http(308), 'redirect', false],
  [http(408), 'refused', true],
  [http(501), 'refused', false],
  [http(529), 'refused', true],
  [http(500, {}, { 'x-should-retry': 'false' }), 'refused', false],
  [http(400, {}, { 'x-should-retry': 'true' }), 'refused', true],
  [http(500, { type: 'invalid_request_error', message: 'Opens the stream' }), 'refused', false],
  [{ type: 'overloaded_error', message: 'Within the stream' }, 'refused', true],
  [{ code: 429, message: 'Within the stream' }, 'rate_limited', true],
  [broken('ECONNREFUSED'), 'no_answer', true],
  [broken('DEPTH_ZERO_SELF_SIGNED_CERT'), 'certificate', false],
  [broken('UND_ERR_HEADERS_TIMEOUT'), 'silence', false],
])('%j means %s', (cause, reason, passing) => {
  expect(read(cause)).toMatchObject({ error: { details: { reason } }, passing });
});

test("a server's own words are found in each shape", () => {
  for (const body of [
    { error: 'why' },
    { detail: 'why' },
    { message: 'why' },
    [{ error: { message: 'why' } }],
  ])
    expect(read(http(400, body)).error.message).toBe('p answered 400 (why)');
  expect(read(broken('ECONNREFUSED')).error.message).toContain('ECONNREFUSED');
});

test('the wait that a provider asks for is kept, or ends the tries', () => {
  const wait = (headers: object) => waitAfter(1, read(http(429, {}, headers)), () => 0);
  expect(wait({ 'retry-after': '7' })).toBe(7000);
  expect(wait({ 'retry-after': '7', 'retry-after-ms': '250' })).toBe(250);
  expect(wait({ 'retry-after': new Date(0).toUTCString() })).toBe(0);
  expect(wait({ 'retry-after': 'soon' })).toBe(500);
  expect(wait({ 'retry-after': '61' })).toBeUndefined();
});

test('whatever is thrown gives one short line without the key', () => {
  const words = fc
    .tuple(fc.string({ unit: 'binary', maxLength: 500, size: 'max' }), fc.string())
    .map((two) => two.join(KEY));
  const cause = fc.oneof(
    fc.anything({ withNullPrototype: true }),
    words,
    fc.record({ statusCode: fc.anything(), message: words, code: fc.anything(), type: fc.anything() }),
    fc.tuple(fc.integer({ min: 300, max: 599 }), words).map(([status, text]) => says(status, text)),
  );
  fc.assert(
    fc.property(cause, (each) => {
      const { message, details } = read(each).error;
      expect(message).toMatch(/^\P{Cc}{1,500}$/u);
      expect(message + JSON.stringify(details)).not.toContain(KEY.slice(0, 6));
    }),
  );
});

test('the tries end, and no wait passes the limit', () => {
  const after = fc.oneof(fc.string(), fc.double().map(String), fc.integer({ min: -9, max: 99 }).map(String));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9 }), after, fc.nat(99), (tries, header, chance) => {
      const wait = waitAfter(tries, read(http(503, {}, { 'retry-after': header })), () => chance / 100);
      if (tries >= LIMITS.modelTries) expect(wait).toBeUndefined();
      else expect(wait === undefined || (wait >= 0 && wait <= LIMITS.modelWaitSeconds * 1000)).toBe(true);
    }),
  );
});

test('each server is sent the fields that it reads', () => {
  const fields = (host: string, model: string) =>
    Object.keys(inDialect(`https://${host}/v1`, { model, max_tokens: 9 })).slice(1);
  expect(fields('api.openai.com', 'gpt-4o')).toEqual(['max_completion_tokens']);
  expect(fields('gateway.test', 'o3')).toEqual(['max_completion_tokens']);
  expect(fields('attic.test', 'gpt-oss:20b')).toEqual(['max_tokens']);
  expect(fields('openrouter.ai', 'anthropic/claude')).toEqual(['max_tokens', 'cache_control']);
  expect(fields('openrouter.ai', 'qwen/qwen3')).toEqual(['max_tokens']);
});

test.each([
  ['api.deepseek.com', { reasoning_content: 'Hm.' }],
  ['api.cerebras.ai', { reasoning: 'Hm.' }],
  ['api.groq.com', {}],
  ['api.mistral.ai', {}],
])('%s gets earlier thoughts back as %j', (host, thoughts) => {
  const said = { role: 'assistant', content: 'Yes.' };
  const body = { model: 'm', messages: [{ ...said, reasoning_content: 'Hm.' }, said] };
  expect(inDialect(`https://${host}/v1`, body).messages).toEqual([{ ...said, ...thoughts }, said]);
});

test("Gemini's signatures go back to OpenRouter with the calls that they are for", async () => {
  const signature = {
    type: 'reasoning.encrypted',
    id: 'a',
    data: 'c2ln',
    format: 'google-gemini-v1',
    index: 0,
  };
  const call = { id: 'a', type: 'function', function: { name: 'look', arguments: '{}' } };
  const events = [
    { delta: { tool_calls: [{ index: 0, ...call }] } },
    { delta: { reasoning_details: [{ type: 'reasoning.text', text: 'Hm.' }, signature] } },
    { delta: {}, finish_reason: 'tool_calls' },
  ].map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`);
  let sent: unknown;
  const fetch = async (_, { body }) => {
    sent = JSON.parse(body).messages;
    return new Response(events.join(''));
  };
  const endpoint = { kind: 'openai', base_url: 'https://router.test/v1', fetch };
  const { language, options } = await connect(endpoint, { name: 'google/gemini-3-pro' });
  const ask = async (prompt) => readReply((await language.doStream({ ...options, prompt })).stream);

  const [{ echo: providerOptions }] = (await ask([])).parts;
  const part = { type: 'tool-call', toolCallId: 'a', toolName: 'look', input: {}, providerOptions };
  await ask([{ role: 'assistant', content: [part] }]);
  expect(sent).toEqual([
    { role: 'assistant', content: null, tool_calls: [call], reasoning_details: [signature] },
  ]);
});
