import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { DataFolder } from '../../src/core/data-folder.ts';
import { BerthError } from '../../src/core/errors.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/core/time.ts';
import { chooseBox, choosePerson } from '../../src/snapshots/backup/choose.ts';
import { isDue, runDaily } from '../../src/snapshots/daily.ts';
import { userPart } from '../../src/snapshots/parts.ts';
import { parseRecoveryKey } from '../../src/snapshots/recovery-key.ts';
import { parsePlace, secretsOf } from '../../src/snapshots/restic/repository.ts';
import { parseSnapshots, tagsOf } from '../../src/snapshots/restic/snapshot.ts';
import { expired } from '../../src/snapshots/retention.ts';
import { savePart, takeRound } from '../../src/snapshots/round.ts';
import { Turns } from '../../src/snapshots/turns.ts';
import { openDatabase } from '../../src/store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';
import { scratchFolder } from '../support/fixtures.ts';

const KEEP = { days: 7, weeks: 4, months: 6 };
const START = new Date(2026, 0, 1, 3).getTime();
const PRESENT = new Set(['user:a']);

const round = (at: number, parts = ['user:a', 'box']) =>
  parts.map((part) => ({
    id: `${at} ${part}`,
    round: String(at),
    part,
    taken_at: new Date(at).toISOString(),
    username: part.split(':')[1],
  }));
const kept = (all, now, present = PRESENT) => {
  const gone = new Set(expired(all, KEEP, present, now));
  return all.filter((each) => !gone.has(each));
};

describe('retention', () => {
  test('a year of daily rounds leaves the last week, four Sundays and the ends of six months', () => {
    let all = [];
    for (let day = 0; day < 365; day++) {
      const now = new Date(2026, 0, 1 + day, 3).getTime();
      all = kept([...all, ...round(now)], now);
    }
    const days = all
      .filter(({ part }) => part === 'box')
      .map(({ taken_at }) => new Date(taken_at).toDateString().slice(4, 10));
    expect(days.join()).toBe(
      'Jul 31,Aug 31,Sep 30,Oct 31,Nov 30,Dec 13,Dec 20,Dec 25,Dec 26,Dec 27,Dec 28,Dec 29,Dec 30,Dec 31',
    );
  });

  test('whatever the clock says, a round stays or goes whole, and the last seven days that have one stay', () => {
    const times = fc.uniqueArray(fc.integer({ min: 0, max: 400 * 24 }), { minLength: 1, maxLength: 60 });
    fc.assert(
      fc.property(times, fc.integer({ min: -3650, max: 3650 }), (hours, today) => {
        const left = kept(
          hours.flatMap((hour) => round(START + hour * HOUR_MS)),
          START + today * DAY_MS,
        );
        const rounds = new Set(left.map(({ round }) => Number(round)));
        expect(left).toHaveLength(2 * rounds.size);
        expect(rounds).toContain(START + Math.max(...hours) * HOUR_MS);
        const days = (all) => new Set([...all].map((at) => new Date(at).toDateString())).size;
        expect(days(rounds)).toBeGreaterThanOrEqual(
          Math.min(7, days(hours.map((hour) => START + hour * HOUR_MS))),
        );
        expect(expired(left, KEEP, PRESENT, START + today * DAY_MS)).toEqual([]);
      }),
    );
  });

  test("a part that keeps failing keeps its last snapshot, until it is deleted; and one person's rounds push out nobody's", () => {
    const later = Array.from({ length: 400 }, (_, day) => START + (day + 1) * DAY_MS);
    const all = [...round(START), ...later.flatMap((at) => round(at, ['box']))];
    expect(kept(all, later.at(-1))).toContain(all[0]);
    expect(kept(all, later.at(-1), new Set())).not.toContain(all[0]);
    const others = [...round(START), ...later.flatMap((at) => round(at, ['user:b', 'person:b']))];
    expect(kept(others, later.at(-1))).toContain(others[1]);
  });
});

describe('daily work', () => {
  afterEach(() => vi.useRealTimers());

  test('it runs soon after a first start, then at its hour; a failure is tried again, and a missed night once', async () => {
    vi.useFakeTimers({ now: new Date(2026, 0, 1, 12) });
    const runs = [];
    let outcome = { succeeded_at: null, failure: null };
    const run = async () => {
      const now = new Date();
      runs.push(`${now.getDate()} ${now.toTimeString().slice(0, 5)}`);
      const fails = runs.length === 3;
      outcome = fails
        ? { ...outcome, failure: { at: now.toISOString() } }
        : { succeeded_at: now.toISOString(), failure: null };
      if (fails) throw new Error('no room');
    };
    const log = { info: vi.fn(), warn: vi.fn() };
    const off = { name: 'off', outcome: () => undefined, run: vi.fn() };
    const stop = runDaily(3, [off, { name: 'snapshot', outcome: () => outcome, run }], log);
    await vi.advanceTimersByTimeAsync(2 * DAY_MS);
    vi.setSystemTime(new Date(2026, 0, 9, 18));
    await vi.advanceTimersByTimeAsync(30 * MINUTE_MS);
    stop();
    await vi.advanceTimersByTimeAsync(2 * DAY_MS);
    expect(runs).toEqual(['1 12:10', '2 03:00', '3 03:00', '3 09:00', '9 18:10']);
    expect(log.warn).toHaveBeenCalledOnce();
    expect(off.run).not.toHaveBeenCalled();
  });

  test('a time from a clock that was far ahead does not hold it up', () => {
    expect(isDue({ succeeded_at: '2099-01-01T00:00:00.000Z', failure: null }, 3, new Date(START))).toBe(true);
  });
});

test('a recovery key is read as people copy it', () => {
  const key = '0123-4567-89AB-CDEF-GHJK-MNPQ-RSTV-WXYZ';
  for (const typed of [
    `\ufeff${key}\r\n`,
    key.toLowerCase().replaceAll('-', ' '),
    key.replace('01', 'Ol').replaceAll('-', '–'),
  ])
    expect(parseRecoveryKey(typed)).toBe(key);
  expect(() => parseRecoveryKey(key.slice(1))).toThrow('8 groups of 4');
});

test("a repository's address never holds its password", () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (password) => {
      const place = parsePlace(`REST:https://box:${encodeURIComponent(password)}@nas.example:8000/berth`);
      expect(place.address).toBe('rest:https://nas.example:8000/berth');
      const used = new URL(secretsOf({ ...place, key: 'k' }, '/r').RESTIC_REPOSITORY_FILE.slice(5));
      expect(decodeURIComponent(used.password)).toBe(password);
    }),
  );
  for (const address of [
    'b2:secret',
    'rest:secret',
    's3:id:secret@host/bucket',
    'sftp:-oProxyCommand=secret:/x',
    'secret',
  ])
    expect(() => parsePlace(address)).toThrow(/^That is not a repository(?!.*secret)/);
  expect(() => parsePlace('s3:host/bucket')).toThrow('AWS_ACCESS_KEY_ID');
  expect(parsePlace('sftp:me@nas:/x', { ssh_key: 'PRIVATE KEY\r\nend' }).credentials.ssh_key).toBe(
    'PRIVATE KEY\nend\n',
  );
});

test("a note survives restic's tags, and other programs' snapshots are not Berth's", () => {
  const note = {
    round: 'r',
    part: 'user:a',
    reason: 'daily',
    username: 'a.b',
    readers: ['a', 'b'],
    agent: { uid: 7, gid: 8 },
  };
  const listed = [
    { id: 'a'.repeat(64), time: '2026-01-01T04:00:00.123456789+01:00', tags: tagsOf(note) },
    { id: 'b'.repeat(64), time: '2026-01-01T03:00:00Z' },
  ];
  expect(parseSnapshots(listed)).toEqual([
    { ...note, id: listed[0].id, taken_at: '2026-01-01T03:00:00.123Z', bytes: 0 },
  ]);
});

test('a restore takes the last whole round, and for a deleted person the last that has them', () => {
  const all = [
    ...round(START + 3, ['user:a']),
    ...round(START + 2, ['user:c', 'box']),
    ...round(START + 1, ['user:a', 'user:b', 'box']),
  ];
  const box = chooseBox(all, undefined);
  expect([box.closing.round, box.snapshotOf('user:a').round]).toEqual([START + 2, START + 1].map(String));
  expect(choosePerson(all, undefined, 'a')).toMatchObject({
    userId: 'a',
    closing: { round: String(START + 1) },
  });
  expect(() => chooseBox(all, String(START + 3))).toThrow('--list');
  expect(() => choosePerson(all, String(START + 2), 'b')).toThrow('has a user named b');
});

test('a prune is always alone, and everybody gets a turn', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      fc.array(fc.constantFrom('share', 'alone'), { maxLength: 8 }),
      async (scheduler, kinds) => {
        const turns = new Turns();
        const inside = [];
        const all = kinds.map(async (kind) => {
          await scheduler.schedule(Promise.resolve());
          await turns[kind](async () => {
            inside.push(kind);
            expect(inside.length === 1 || !inside.includes('alone')).toBe(true);
            await scheduler.schedule(Promise.resolve());
            inside.splice(inside.indexOf(kind), 1);
          });
        });
        await scheduler.waitFor(Promise.all(all));
      },
    ),
    { numRuns: 100 },
  );
});

test('a round goes past parts that fail or lack files, saves its records, and then names them all', async () => {
  const db = openDatabase(':memory:', SYSTEM_MIGRATIONS);
  for (const id of 'abcdef')
    db.prepare("INSERT INTO users (id, username, role, created_at) VALUES (?, ?, 'operator', '')").run(
      id,
      id,
    );
  const notes = new Map();
  const save = async ({ name }, note) => {
    if (/:[abd]/.test(name)) throw new BerthError('disk_full', 'No room.');
    notes.set(name, note);
    const faults = { count: name === 'user:e' ? 2 : 0, reasons: ['input/output error'], items: ['diary'] };
    return { snapshot: { bytes: 1 }, faults };
  };
  const work = { signal: new AbortController().signal, report: () => undefined };
  const failed = await takeRound(
    { db, data: new DataFolder('/none') },
    { save },
    { reason: 'daily' },
    work,
  ).catch((error) => error);
  expect(failed.message).toMatch(/of a: No room.*of b: .*of d: .*of e: 2 .*input\/output error/s);
  expect(failed.message).not.toContain('diary');
  expect([...notes.keys()]).toEqual(['user:c', 'user:e', 'user:f', 'box']);
  expect(notes.get('box').incomplete).toEqual(['user:e']);
});

test("a folder's name cannot add a tag", () => {
  const note = { round: 'r', part: 'space:a', username: null, readers: [], agent: { uid: 1, gid: 1 } };
  const tags = tagsOf({ ...note, reason: 'daily', holds: 'shared/a,reader=everyone' })
    .join()
    .split(',');
  expect(tags).not.toContain('reader=everyone');
});

test('a person whose home alone is missing gets no snapshot, which would push out the good ones', async () => {
  const data = new DataFolder(scratchFolder());
  mkdirSync(data.installs('ann'), { recursive: true });
  const part = userPart(data, { id: 'ann', username: 'ann' });
  await expect(savePart({}, data, { part }, {})).rejects.toThrow('not in the data folder');
});
