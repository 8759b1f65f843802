import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reachOf } from '../../src/core/reach.ts';
import { drift } from '../../src/runtime/drift.ts';
import { desiredSpec, enforceableLimits } from '../../src/runtime/spec.ts';

const site = {
  installation: 'inst',
  owner: { uid: 1, gid: 2 },
  limits: { memoryBytes: 2 ** 30, cpus: 2, pids: 100 },
  guestFolder: '/host/guest',
};
const spec = (mounts = [], confinement = {}) =>
  desiredSpec(site, 'id', { mounts, sealed: false, reach: reachOf('internet'), ...confinement }, 'image:1');
const mounts = fc.uniqueArray(
  fc.record({
    source: fc.constantFrom('/host/a', '/host/b', '/host/c', '/host/d'),
    target: fc.constantFrom('/root/shared/w', '/root/shared/x', '/root/shared/y', '/root/shared/z'),
    writable: fc.boolean(),
  }),
  { comparator: (a, b) => a.source === b.source || a.target === b.target },
);
const asSet = (list) => new Set(list.map((mount) => JSON.stringify(mount)));

test('there is no drift exactly when the mounts are the same, in any order', () => {
  fc.assert(
    fc.property(mounts, mounts, (a, b) => {
      expect(drift(spec(a), spec(a.toReversed()))).toEqual([]);
      const same = a.length === b.length && [...asSet(a)].every((mount) => asSet(b).has(mount));
      expect(drift(spec(a), spec(b)).length === 0).toBe(same);
    }),
  );
});

test('drift revokes exactly when the container holds access that the plan does not give', () => {
  fc.assert(
    fc.property(mounts, mounts, (desired, held) => {
      const excess = held.some(
        (mount) =>
          !desired.some((allowed) => allowed.source === mount.source && allowed.writable >= mount.writable),
      );
      const drifts = drift(spec(desired), spec(held));
      expect(drifts.some(({ remedy }) => remedy === 'revoke')).toBe(excess);
      expect(JSON.stringify(drifts)).not.toContain('/host');
    }),
  );
});

test.each([
  [{ image: 'image:0' }, 'recreate', 'image changed from image:0 to image:1'],
  [{ user: '0:0' }, 'recreate', 'user changed from 0:0 to 1:2'],
  [{ init: false }, 'recreate', 'init changed from off to on'],
  [{ network: 'none' }, 'recreate', 'network changed from none to internet'],
  [{ network: 'bridge' }, 'revoke', 'network changed from full to internet'],
  [{ network: 'berth-inst-internet, bridge' }, 'revoke', 'network changed from full to internet'],
  [{ droppedCapabilities: [] }, 'recreate', 'profile changed'],
  [{ limits: { ...site.limits, pids: 5 } }, 'update', 'limits changed'],
])('%j needs one %s', (change, remedy, reason) => {
  expect(drift(spec(), { ...spec(), ...change })).toEqual([
    { remedy, reason: expect.stringContaining(reason) },
  ]);
});

const allowing = (...allow) => ({ reach: reachOf('internet', allow) });

test.each([
  [{}, { sealed: true }],
  [{}, { reach: reachOf('none') }],
  [{ reach: reachOf('full') }, allowing('10.0.0.0/8')],
  [allowing('10.0.0.1'), {}],
  [allowing('10.0.0.0/8'), allowing('10.1.0.0/16')],
  [allowing('10.0.0.1'), allowing('10.0.0.1:445')],
])('from %j to %j is a revocation, and the way back can wait', (loose, tight) => {
  const remedies = (from, to) => drift(spec([], to), spec([], from)).map(({ remedy }) => remedy);
  expect([remedies(loose, tight), remedies(tight, loose)]).toEqual([['revoke'], ['recreate']]);
});

test('asks for no limit that the engine would drop or refuse', () => {
  const settings = { container_memory: 2 ** 30, container_cpus: 8, container_pids: 100 };
  const info = { version: '1', cpus: 4, enforces: { memory: false, cpus: true, pids: true } };
  expect(enforceableLimits(settings, info)).toEqual({ memoryBytes: 0, cpus: 4, pids: 100 });
});
