import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Escapes } from '../../src/cli/escapes.ts';
import { replyHeaders, requestHeaders } from '../../src/http/previews/headers.ts';
import { Scrollback } from '../../src/runtime/terminals/scrollback.ts';
import '../support/seed.ts';

const made = (...units: string[]) =>
  fc.string({ unit: fc.constantFrom(...units), maxLength: 30, size: 'max' });

test('scrollback is the last whole lines, however the output was cut', () => {
  fc.assert(
    fc.property(fc.array(made('a', 'b', '\n')), (pieces) => {
      const scrollback = new Scrollback(16);
      for (const piece of pieces) scrollback.add(Buffer.from(piece));
      const all = pieces.join('');
      expect(String(scrollback.replay())).toBe(all.length > 16 ? all.slice(-16).replace(/^.*\n/, '') : all);
    }),
  );
});

test('a replay keeps colours and drops questions to the terminal', () => {
  const scrollback = new Scrollback(200);
  scrollback.add(Buffer.from('\x1b[31mé\x1b[6n\x1b[>c\x1b]11;?\x07\x1b[?12$p\x1bP+q6b75\x1b\\\x1b[0m'));
  expect(String(scrollback.replay())).toBe('\x1b[31mé\x1b[0m');
});

test.each([
  ['~.', '', true],
  ['ls\r~.rest', 'ls\r', true],
  ['cd ~.', 'cd ~.', false],
  ['~~.', '~.', false],
  ['~/bin', '~/bin', false],
])('typing %j key by key sends %j', (typed, sent, leaves) => {
  const escapes = new Escapes();
  const reads = [...Buffer.from(typed)].map((key) => escapes.read(Uint8Array.of(key)));
  const end = reads.findIndex(({ leave }) => leave);
  const keys = reads.slice(0, end < 0 ? undefined : end).map((read) => read.keys);
  expect([String(Buffer.concat(keys)), end >= 0]).toEqual([sent, leaves]);
});

test("no spelling of a cookie carries one of Berth's through a preview", () => {
  const showing = { port: 3000, prefix: '' };
  fc.assert(
    fc.property(made('berth-1', '__Host-', 'a', '=', ';', ' '), (cookie) => {
      const sent = requestHeaders({ cookie }, showing).cookie ?? '';
      expect(sent).not.toMatch(/(^|;)[^=]*berth-1/);
      const [set = ''] = replyHeaders({ 'set-cookie': [cookie] }, showing)['set-cookie'] ?? [];
      expect(set).not.toMatch(/^\s*=?[^=;]*berth-1/);
    }),
  );
});
