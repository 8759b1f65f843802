import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scrubber } from '../../src/policy/scrub.ts';
import { addressPattern } from '../../src/policy/scrub-patterns.ts';
import { ScrubStream } from '../../src/policy/scrub-stream.ts';

const SECRET = 'pa ss/w0rd+é&Zq81';
const SHAPED = `ghp_${'a1'.repeat(18)}`;
const HEX = 'e3'.repeat(32);

const scrubber = (rules = {}) => new Scrubber({ secrets: [SECRET], plain: [], broad: false, ...rules });
const streamOf = (rules = {}) => {
  const made = scrubber(rules);
  return new ScrubStream(() => made);
};

test('a known value is hidden as it is, escaped, and in base64 at any offset', () => {
  const forms = [SECRET, encodeURIComponent(SECRET), new URLSearchParams({ a: SECRET }).toString().slice(2)];
  for (const form of forms) expect(scrubber().text(`<${form}>`)).toBe('<[REDACTED]>');
  for (const before of ['', 'u:', 'me:', 'you:']) {
    for (const encoding of ['base64', 'base64url'] as const) {
      const text = scrubber().text(Buffer.from(`${before}${SECRET}\n`).toString(encoding));
      expect(text).toMatch(/^[\w+/-]{0,6}\[REDACTED\][\w=+/-]{0,5}$/);
    }
  }
});

test('a key of several lines is hidden line by line, and a long token whole', () => {
  const lines = [1, 2, 3].map(() => randomBytes(48).toString('base64'));
  const long = randomBytes(900).toString('hex');
  const known = scrubber({
    secrets: [`-----BEGIN KEY-----\n${lines.join('\n')}\n-----END KEY-----\n`, long],
  });
  expect(known.text(`2: ${lines[1]}\r\n${long}.`)).toBe('2: [REDACTED]\r\n[REDACTED].');
});

test('key shapes and registered addresses are hidden, and their look-alikes are not', () => {
  const standard = scrubber({ addresses: addressPattern(['203.0.113.7', 'Box.example.com']) });
  for (const key of [
    SHAPED,
    `sk-${'Ab3'.repeat(8)}`,
    `sk-ant-api03-${'x_-'.repeat(20)}`,
    `AKIA${'B'.repeat(16)}`,
  ]) {
    expect(standard.text(`key=${key}\n`)).toBe('key=[REDACTED]\n');
  }
  expect(standard.text('at 203.0.113.7:80, box.example.com.')).toBe('at [SERVER_IP]:80, [SERVER_IP].');
  const harmless = `203.0.113.70 sk-learn-is-a-library-for-python task-${'a'.repeat(30)} ${HEX} password=hunter2hunter2`;
  expect(standard.text(harmless)).toBe(harmless);
});

test.each([
  [`${HEX}  file`, '[REDACTED]  file'],
  ['"Password": "hunter2hunter2",', '"Password": "[REDACTED]",'],
  ['Authorization: Bearer abc.def.ghi', 'Authorization: Bearer [REDACTED]'],
  ['postgres://me:pw@db/x', 'postgres://[REDACTED]'],
  ['password=hunter(2)hunter', 'password=[REDACTED]'],
  ['secret = "random.randint(1)"', 'secret = "[REDACTED]"'],
  ['token: abc.def.ghi', 'token: [REDACTED]'],
  [`${'1'.repeat(63)}f`, '[REDACTED]'],
  ['MY_KEY_ID=12345678', 'MY_KEY_ID=[REDACTED]'],
])('the broad patterns turn %s into %s', (text, expected) => {
  expect(scrubber({ broad: true }).text(text)).toBe(expected);
});

test("the broad patterns leave a child's sums and programs alone", () => {
  const text = `${2n ** 1000n}\n3.${'14'.repeat(99)}\nsecret = random.randint(1, 100)\npassword = getpass.getpass()`;
  expect(scrubber({ broad: true }).text(text)).toBe(text);
});

test("a plain variable's value is hidden by no pattern", () => {
  const text = `DEMO_API_KEY=${SHAPED}\nA=Bearer ${HEX}`;
  expect(scrubber({ broad: true, plain: [SHAPED, `Bearer ${HEX}`] }).text(text)).toBe(text);
});

test('overlapping values are all found', () => {
  const word = (minLength) =>
    fc.string({ unit: fc.constantFrom('(', ')'), minLength, maxLength: minLength * 2 });
  fc.assert(
    fc.property(fc.array(word(6), { minLength: 1 }), word(60), (secrets, text) => {
      const spans = scrubber({ secrets }).find(text);
      for (let at = 0; at < text.length; at++) {
        const inside = secrets.some((each) =>
          [...each].some((_, n) => n <= at && text.startsWith(each, at - n)),
        );
        expect(spans.some(({ start, end }) => start <= at && at < end)).toBe(inside);
      }
    }),
  );
});

const piece = fc.constantFrom(SECRET, SHAPED, '\n', ' ', 'word', 'x'.repeat(300), '😀', SECRET.slice(0, 9));
const texts = fc.array(piece, { maxLength: 20 }).map((pieces) => pieces.join(''));
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

function chunks(text: string, lengths: number[]): string[] {
  const all = [];
  for (let at = 0; at < text.length; at += all.at(-1).length) {
    all.push(text.slice(at, at + lengths[all.length % lengths.length]));
  }
  return all;
}

test('a stream gives the same as the whole text, however it is split', () => {
  const whole = scrubber();
  fc.assert(
    fc.property(texts, sizes, (text, lengths) => {
      fc.pre(!/ghp_\w{400}/.test(text));
      const stream = new ScrubStream(() => whole);
      const given = chunks(text, lengths).map((chunk) => stream.push(chunk));
      expect(given.join('') + stream.flush()).toBe(whole.text(text));
    }),
  );
});

test('the rest of a value is hidden even when its start had to go out', () => {
  const stream = streamOf();
  expect(stream.push(SECRET.slice(0, 5)) + stream.flush()).toBe('pa ss');
  expect(stream.push(`${SECRET.slice(5)}!\n`)).toBe('[REDACTED]!\n');
});

test('a pause lets a prompt out, and holds a right guess exactly as it holds a wrong one', () => {
  const paused = (text: string) => {
    const stream = streamOf({ secrets: ['abcdefghijklmnop'] });
    return stream.push(text) + stream.pause();
  };
  for (const prompt of ['Password:', 'Continue? [y/N] ', '>>> ', 'name', '.........'])
    expect(paused(prompt)).toBe(prompt);
  expect([paused('x abcdefghi'), paused('x abcdefghX')]).toEqual(['x ', 'x ']);
  expect([paused('x abc'), paused('x abX')]).toEqual(['x abc', 'x abX']);
});

test('a cut shows neither half of a value', () => {
  for (let at = 1; at < SECRET.length; at++) {
    const stream = streamOf();
    expect(stream.push(`one\n${SECRET.slice(0, at)}`)).toBe('one\n');
    expect(stream.resume(`${SECRET.slice(at)}\ntwo ${SECRET}`) + stream.flush()).toBe('two [REDACTED]');
  }
});

test('hostile text does not make the search quadratic', () => {
  // At this size a quadratic search would run for hours.
  const known = scrubber({ broad: true, secrets: [`${'a'.repeat(16_000)}b`, `b${'a'.repeat(200)}`] });
  for (const unit of ['a', '1', 'KEY', 'token ', 'sk-', 'VIRTUAL_', 'bearer\t', `${'0'.repeat(63)} `]) {
    expect(known.text(`${unit.repeat(1e6 / unit.length)}\n${SHAPED}`)).toMatch(/\n\[REDACTED\]$/);
  }
});
