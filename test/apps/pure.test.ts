import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { isUnfilled, usernameStem } from '../../src/accounts/app-identity.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { usernameSchema } from '../../src/core/names.ts';
import { ownAddressOf } from '../../src/core/own-address.ts';
import { listOf } from '../../src/http/open-terminal/arguments.ts';
import { ChatFolders } from '../../src/http/open-terminal/chat-folders.ts';
import { Transcript, Transcripts } from '../../src/http/open-terminal/transcripts.ts';
import { CommandHints } from '../../src/prompt/command-hint.ts';
import '../support/seed.ts';

test('a username is readable, and valid whatever an app sends', () => {
  const id = '3f2a9c1e-0b7d-4c55-9a10-6f1d2e3c4b5a';
  expect(usernameStem('open-webui', { id })).toBe('open-webui-3f2a9c');
  expect(usernameStem('chat', { id, name: 'Zoë  Müller' })).toBe('zoe-muller');
  expect(usernameStem('chat', { id, name: '花子', email: 'hanako@example.com' })).toBe('hanako');
  const text = fc.string({ unit: 'binary', maxLength: 60 });
  fc.assert(
    fc.property(text, fc.record({ id: text, name: text, email: text }), (app, identity) => {
      usernameSchema.parse(`${usernameStem(app, identity)}-abcd`);
    }),
  );
});

test.each([
  ['127.0.0.1', 'http://127.0.0.1:7420', undefined, null],
  ['127.0.0.1', 'http://127.0.0.1:7420', 'https://berth.example.com', 'https://berth.example.com'],
  ['127.0.0.1', 'http://127.0.0.1:7420', 'http://192.0.2.9:7420', null],
  ['0.0.0.0', 'http://127.0.0.1:7420', undefined, 'http://192.0.2.1:7420'],
  ['::', 'http://[::1]:7420', 'http://localhost:7420', 'http://192.0.2.1:7420'],
  ['192.0.2.7', 'http://192.0.2.7:7420', undefined, 'http://192.0.2.7:7420'],
])('listening on %s at %s with public_url %s, a container is told %s', (host, local, base, url) => {
  expect(ownAddressOf(host, local, base ?? local, '192.0.2.1').url).toBe(url);
});

test('a list is read as Python or JSON writes it, and a glob with brackets is no list', () => {
  expect(listOf(`['*.py', "it's", 'a\\\\*']`)).toEqual(['*.py', "it's", 'a\\*']);
  expect(listOf('[]')).toEqual([]);
  for (const glob of ['[ab]', '[ab]*.txt', '*.{js,ts}']) expect(listOf(glob)).toEqual([glob]);
});

test('following next_offset gives all output once', () => {
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: fc.constantFrom('a', '\n', '\r'), maxLength: 200, size: 'max' })),
      (pieces) => {
        const transcript = new Transcript('');
        let [offset, seen] = [0, ''];
        for (const piece of pieces) {
          transcript.add('stdout', piece);
          const { output, next_offset } = transcript.read(offset);
          expect(next_offset).toBe(offset + output.length);
          [offset, seen] = [next_offset, seen + output.map(({ data }) => data).join('')];
        }
        expect(seen).toBe(pieces.join(''));
      },
    ),
  );
});

test('a transcript drops its start, says so, and keeps counting', () => {
  const transcript = new Transcript('');
  for (const letter of 'abc') transcript.add('stdout', letter.repeat(LIMITS.transcriptCharacters / 2));
  expect(transcript.read(0)).toMatchObject({ truncated: true, next_offset: 3, output: { length: 2 } });
  expect(transcript.read(2)).toMatchObject({
    truncated: false,
    output: [{ data: expect.stringMatching(/^c/) }],
  });
});

test('a transcript that later ones push out says that its output is gone', () => {
  const [transcripts, first] = [new Transcripts(), new Transcript('echo one')];
  first.add('stdout', 'one\n');
  transcripts.keep('ann', 'first', first);
  for (let id = 1; id < LIMITS.transcripts; id++) transcripts.keep('bob', String(id), new Transcript(''));
  expect(transcripts.find('ann', 'first').read().output).toHaveLength(1);
  transcripts.keep('bob', 'one more', new Transcript(''));
  expect(transcripts.find('ann', 'first').read()).toEqual({ output: [], truncated: true, next_offset: 1 });
});

test("a user's chats push out only their own least used folder", () => {
  const folders = new ChatFolders();
  folders.set('other', '0', '/theirs');
  for (let chat = 0; chat < LIMITS.chatFoldersPerUser; chat++) folders.set('busy', String(chat), '/tmp');
  folders.get('busy', '0');
  folders.set('busy', 'one more', '/tmp');
  expect([folders.get('busy', '0'), folders.get('busy', '1'), folders.get('other', '0')]).toEqual([
    '/tmp',
    '/root',
    '/theirs',
  ]);
});

test('a hurried prompt asks nothing of a computer that is not awake', async () => {
  const computer = { link: { admitted: false }, call: vi.fn() };
  await new CommandHints().read(computer, true);
  expect(computer.call).not.toHaveBeenCalled();
  await new CommandHints().read(computer);
  expect(computer.call).toHaveBeenCalledOnce();
});

test('a placeholder names nobody, however it is mistyped, and an id that only looks like one is an id', () => {
  const unfilled = [
    'chat-{{USER_ID}}',
    '{{USER_ID}',
    '{USER_ID}',
    '$USER_ID',
    '<user id>',
    '[object Object]',
  ];
  const ids = ['{3F2A9C1E-0B7D-4C55-9A10-6F1D2E3C4B5A}', 'user', 'user_id_7', '$user42', 'auth0|5f7c'];
  expect([...unfilled, ...ids].filter(isUnfilled)).toEqual(unfilled);
});
