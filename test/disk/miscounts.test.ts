import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MIB } from '../../src/core/limits.ts';
import { Ledger, noParts } from '../../src/disk/ledger.ts';
import { Meter } from '../../src/disk/meter.ts';
import { Rooms } from '../../src/disk/rooms.ts';
import { Watch } from '../../src/disk/watch.ts';
import { within } from '../../src/files/room.ts';
import { openDatabase } from '../../src/store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';
import { refusal } from '../support/fixtures.ts';

/** A running computer with a limit of 16 MiB. Each walk sees `held`, in MiB, unless `walks` has a script for it. */
function box(held: { files: number; trash: number }) {
  const payer = { id: 'ann', kind: 'user', name: 'ann', limit: 16 * MIB, areas: ['ann'], governs: ['ann'] };
  const seen = { walks: 0, strikes: 0 };
  const walks: (() => Promise<number>)[] = [];
  const item = { areaId: 'ann', deletedMs: 0, weigh: async () => MIB, erase: async () => held.trash-- };
  const base = {
    ledger: new Ledger(openDatabase(':memory:', SYSTEM_MIGRATIONS)),
    payers: { of: () => payer, holder: () => payer },
    volume: { written: 0, freed: 0, poll() {}, space: () => ({ spare: Infinity }) },
    bins: { projects: () => [], files: async () => Array(held.trash).fill(item) },
    exposure: {
      payers: [payer],
      update() {},
      suspects() {
        seen.strikes++;
        return [];
      },
    },
    audit: { record() {} },
    log: { warn: expect.unreachable },
    survey: {
      async take() {
        seen.walks++;
        const files = (await walks.shift()?.()) ?? held.files;
        return { parts: { ...noParts(), files: files * MIB, trash: held.trash * MIB }, complete: true };
      },
    },
  };
  base.ledger.update('ann', { exposedAt: 0 });
  const meter = new Meter(base);
  const rooms = new Rooms({ ...base, meter });
  const room = rooms.of('ann', 'files');
  return {
    seen,
    walks,
    write: (mib: number) => within(room, mib * MIB, async () => (held.files += mib)),
    /** Has an upload land in the middle of the next walk, which then comes upon it. */
    async upload(mib: number) {
      const claim = room.claim();
      await claim.reach(mib * MIB);
      walks.push(async () => {
        claim.settle(mib * MIB);
        held.files += mib;
        return held.files;
      });
    },
    measure: () => meter.renew(['ann']),
    touch: () => room.touch(),
    sleep: () => base.ledger.update('ann', { exposedAt: undefined }),
    unseen: () => rooms.unseen(payer),
    shrinkDisk: () => (base.volume.written += 100 * MIB),
    async watch() {
      new Watch({ ...base, meter, rooms }).poll();
      // Nothing here waits for a timer or the disk.
      await nextTurn();
    },
  };
}

function skip(ms: number) {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + ms);
  onTestFinished(() => clock.mockRestore());
}

test('an upload that lands during a walk ends no program and refuses no write that fits', async () => {
  const watched = box({ files: 0, trash: 0 });
  await watched.upload(10);
  watched.shrinkDisk();
  await watched.watch();
  expect(watched.seen).toEqual({ walks: 2, strikes: 0 });

  const writing = box({ files: 0, trash: 0 });
  await writing.upload(10);
  writing.shrinkDisk();
  await writing.write(5);
  await expect(writing.write(2)).rejects.toMatchObject(refusal('disk_limit'));
});

test('such a walk is done again even if somebody has asked for the next one', async () => {
  const ann = box({ files: 0, trash: 0 });
  await ann.upload(10);
  const [overtaken] = ann.walks;
  ann.walks[0] = () => {
    void ann.measure();
    return overtaken();
  };
  ann.walks.push(async () => nextTurn(10));
  ann.shrinkDisk();
  await expect(ann.write(5)).resolves.toBe(15);
});

test.each([0, 60_000])('a file that moves behind a walk of %i ms counts at the next write', async (ms) => {
  const held = { files: 14, trash: 0 };
  const ann = box(held);
  await ann.measure();
  ann.walks.push(async () => {
    skip(ms);
    return held.files - 4;
  });
  await ann.measure();
  await expect(ann.write(4)).rejects.toMatchObject(refusal('disk_limit'));
});

test('what was deleted costs one more walk, and no refusal', async () => {
  const held = { files: 14, trash: 0 };
  const ann = box(held);
  await ann.measure();
  held.files = 0;
  await ann.measure();
  await ann.write(4);
  await ann.write(4);
  expect([held.files, ann.seen.walks]).toEqual([8, 3]);
});

test("a file that Berth moves behind a write's own walk counts too", async () => {
  const ann = box({ files: 14, trash: 0 });
  await ann.measure();
  ann.walks.push(async () => {
    ann.touch();
    return 10;
  });
  await expect(ann.write(4)).rejects.toMatchObject(refusal('disk_limit'));
});

test('what a sleeper deleted is not in doubt for good', async () => {
  const held = { files: 14, trash: 0 };
  const ann = box(held);
  await ann.measure();
  ann.sleep();
  held.files = 0;
  for (let look = 0; look < 4; look++) await ann.measure();
  expect([ann.unseen(), ann.seen.walks]).toEqual([0, 3]);
});

test('after a refusal and a slow walk, what goes to the trash makes room at once', async () => {
  const held = { files: 14, trash: 0 };
  const ann = box(held);
  await ann.measure();
  ann.walks.push(async () => void skip(60_000));
  await expect(ann.write(4)).rejects.toMatchObject(refusal('disk_limit'));
  Object.assign(held, { files: 0, trash: 14 });
  ann.touch();
  await ann.write(4);
  expect(held).toEqual({ files: 4, trash: 12 });
});

test('a purge waits for its second walk, however long that takes', async () => {
  const held = { files: 6, trash: 8 };
  const ann = box(held);
  const wait = vi.spyOn(Meter.prototype, 'refresh').mockResolvedValue();
  onTestFinished(() => wait.mockRestore());
  ann.walks.push(async () => 2 * held.files);
  ann.shrinkDisk();
  await ann.watch();
  expect([held.trash, ann.seen.strikes]).toEqual([8, 0]);
});

test('a folder that the shell moves ahead of a walk costs no trash', async () => {
  const held = { files: 6, trash: 8 };
  const ann = box(held);
  ann.walks.push(async () => 2 * held.files);
  ann.shrinkDisk();
  await ann.watch();
  expect([held.trash, ann.seen.strikes]).toEqual([8, 0]);

  await ann.write(4);
  expect(held.trash).toBe(6);
});

test.each([
  { trash: 8, upload: 4 },
  { trash: 3, upload: 9 },
])("an upload that lands during a purge's own walk counts once: %j", async ({ trash, upload }) => {
  const held = { files: 2, trash };
  const ann = box(held);
  await ann.measure();
  await ann.upload(upload);
  ann.walks.unshift(async () => held.files);
  await ann.write(3);
  expect(held).toEqual({ files: 5 + upload, trash: trash - 1 });
});

test('writes at once each get the room that was purged for them', async () => {
  const held = { files: 0, trash: 16 };
  const ann = box(held);
  await ann.measure();
  await Promise.all([3, 3, 3, 3].map(ann.write));
  expect(held).toEqual({ files: 12, trash: 4 });
});

test('a flood is struck after one walk', async () => {
  const ann = box({ files: 40, trash: 8 });
  ann.shrinkDisk();
  await ann.watch();
  // The second sets the level for the next strike.
  expect(ann.seen).toEqual({ walks: 2, strikes: 1 });
});
