import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attemptsFor, expression } from '../../src/memory/search/query.ts';
import { search } from '../../src/memory/search/search.ts';
import { CAUSE, scratchStore } from './support.ts';

const NOTES = {
  'net.md': 'The Wi-Fi password is hunter2, and the router is 192.168.1.1.',
  'mail.md': 'Send an email to anna.rossi@example.com about C++ and node.js.',
  'trip.md': 'Città di Łódź, then the Hauptstraße. A café™ in İstanbul.',
  'decomposed.md': 'Cre\u0300me bru\u0302le\u0301e',
  'sport.md': 'She studies while running marathons.',
  'orto.md': 'Piantare i pomodori a maggio.',
  'ru.md': 'Ёлка стоит в квартире.',
  'el.md': 'Ο ΚΑΦΈΣ είναι έτοιμος.',
  'ar.md': 'مُحَمَّد',
  'hi.md': 'मुझे किताब चाहिए',
  'zh.md': '我们明天去北京吃烤鸭，带上iPhone充电器。',
  'ja.md': '東京でラーメンを食べました。ｶﾒﾗも買った。',
  'ko.md': '서울에서 친구를 만났다',
  'th.md': 'ฉันชอบกินข้าวผัด',
  'party.md': 'Bring a🎂on 2027-03-14.',
  'recipes/lasagne.md': 'Bake for an hour.',
};

const find = (store, query, limit = 10) => search([{ root: 'm', store }], query, limit);
const paths = ({ hits }) => hits.map(({ path }) => path);

test.each([
  ['wi-fi', 'net.md'],
  ['WIFI', 'net.md'],
  ['192.168.1.1', 'net.md'],
  ['what is the wifi password?', 'net.md'],
  ['"password is', 'net.md'],
  ['“password is”', 'net.md'],
  ['password AND router', 'net.md'],
  ['NEAR(password router)', 'net.md'],
  ['-password* ^router:', 'net.md'],
  ['e-mail', 'mail.md'],
  ['anna.rossi@example.com', 'mail.md'],
  ['Anna’s email', 'mail.md'],
  ['c++', 'mail.md'],
  ['citta lodz hauptstrasse cafe istanbul', 'trip.md'],
  ['crème brûlée', 'decomposed.md'],
  ['study runs marathon', 'sport.md'],
  ['marat', 'sport.md'],
  ['pomodoro', 'orto.md'],
  ['елка квартира', 'ru.md'],
  ['καφες', 'el.md'],
  ['محمد', 'ar.md'],
  ['किताब', 'hi.md'],
  ['北京', 'zh.md'],
  ['鸭', 'zh.md'],
  ['北京烤鸭', 'zh.md'],
  ['iphone', 'zh.md'],
  ['iphone充电器', 'zh.md'],
  ['東京のラーメン', 'ja.md'],
  ['カメラ', 'ja.md'],
  ['서울', 'ko.md'],
  ['친구가', 'ko.md'],
  ['ข้าวผัด', 'th.md'],
  ['🎂', 'party.md'],
  ['2027-03-14', 'party.md'],
  ['recipe lasagne', 'recipes/lasagne.md'],
])('%s finds %s, with its text as written', (query, path) => {
  const snippet = NOTES[path];
  expect(find(scratchStore(NOTES).store, query)).toEqual({
    hits: [{ path: `m/${path}`, snippet }],
    partial: false,
  });
});

test.each(['', '  ', '"', '*', '()', '\0', 'md', 'zebra', '京北', 'name:zebra'])(
  '%j finds nothing',
  (query) => {
    expect(find(scratchStore(NOTES).store, query).hits).toEqual([]);
  },
);

test('whatever is typed becomes a query of quoted words that FTS5 takes', () => {
  const { store } = scratchStore(NOTES);
  const syntax = fc.constantFrom(
    ...'"\'*^-+:(){}, \0\ud800é北ー\u0301',
    'AND',
    'NOT',
    'NEAR',
    'body',
    'word',
  );
  fc.assert(
    fc.property(
      fc.string({ unit: fc.oneof(syntax, fc.string({ unit: 'binary', maxLength: 2 })) }),
      (query) => {
        for (const attempt of attemptsFor(query)) {
          expect(expression(attempt).replace(/"[^"]+"\*?/g, '')).toMatch(/^([() ]|AND|OR)+$/);
          expect(store.index.count(expression(attempt))).toBeGreaterThanOrEqual(0);
        }
      },
    ),
    { numRuns: 1000 },
  );
});

test('a note is found by its own text, in any script', () => {
  const { store } = scratchStore();
  const unit = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 2 }), fc.constantFrom(...'aé -"北のー서ั'));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      store.write(CAUSE, '_', `word ${text}`);
      expect(find(store, `word ${text}`)).toMatchObject({ hits: [{ path: 'm/_' }], partial: false });
    }),
    { numRuns: 1000 },
  );
});

test('some words count only when no note has all, and then rare ones count most', () => {
  const { store } = scratchStore({ a: 'red apple', b: 'red car', c: 'red door', d: 'green kiwi' });
  expect(find(store, 'apple red')).toMatchObject({ hits: [{ path: 'm/a' }], partial: false });
  const some = find(store, 'red kiwi');
  expect(some.partial).toBe(true);
  expect(paths(some)).toHaveLength(4);
  expect(paths(some)[0]).toBe('m/d');
});

test('among some words, one that a note has is not taken for the start of another', () => {
  const { store } = scratchStore({ a: 'plant', b: 'planets', c: 'pomodori' });
  expect(paths(find(store, 'plant pomodoro zebra')).sort()).toEqual(['m/a', 'm/c']);
});

test('notes too long to scan together are all found', () => {
  const long = `${'filler '.repeat(120_000)}needle`;
  const { store } = scratchStore({ a: long, b: long, c: long, short: 'a needle' });
  expect(paths(find(store, 'needle'))).toEqual(['m/short', 'm/a', 'm/b', 'm/c']);
});

test('a quotation is looked for as it stands first', () => {
  const { store } = scratchStore({ a: 'the red door', b: 'the door is red' });
  expect(paths(find(store, '"red door"'))).toEqual(['m/a']);
  expect(paths(find(store, '"door red"'))).toHaveLength(2);
});

test('a small store and a large one are ranked on one scale', () => {
  const filler = 'and then a good many other words about the house '.repeat(5);
  const others = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`n${n}`, filler]));
  const small = scratchStore({
    'boiler.md': 'Boiler: reset the boiler.',
    aside: `boiler ${filler} ${filler}`,
  });
  const large = scratchStore({ ...others, middling: `boilers ${filler}` });
  const sources = [
    { root: 'large', store: large.store },
    { root: 'small', store: small.store },
  ];
  expect(paths(search(sources, 'boiler', 10))).toEqual(['small/boiler.md', 'large/middling', 'small/aside']);
  expect(paths(search(sources, 'boiler zebra', 2))).toEqual(['small/boiler.md', 'large/middling']);
});

test.each([
  ['plain filler\n', 'study dentist', 'studied at the dentist'],
  ['Straße ﬁn cafe\u0301 😀\r\n', 'muller', 'Dr Müller'],
  ['一些别的文字。', '烤鸭', '北京烤鸭'],
  ['well-known filler ', 'wifi', 'the Wi-Fi code'],
  ['a category ', 'cat', 'two cats'],
])('a snippet of a long note of %j shows the match', (filler, query, passage) => {
  const { store } = scratchStore({ long: `study ${filler.repeat(3000)}${passage} ${filler.repeat(3000)}` });
  const [{ snippet }] = find(store, query).hits;
  expect(snippet).toContain(passage);
  expect(snippet).toMatch(/^…[^\n\r\p{Surrogate}]{100,220}…$/u);
});
