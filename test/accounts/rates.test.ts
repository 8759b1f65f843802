import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Attempts } from '../../src/accounts/attempts.ts';
import { verifyPassword } from '../../src/accounts/passwords.ts';
import { canonicalAddress, networkOf, rangeMatcher } from '../../src/core/addresses.ts';
import { Buckets } from '../../src/core/buckets.ts';
import { LIMITS } from '../../src/core/limits.ts';

test('a bucket never gives more than its rate, and its wait is long enough', () => {
  const property = fc.property(fc.array(fc.nat(3000), { minLength: 20, maxLength: 200 }), (pauses) => {
    let now = 0;
    let given = 0;
    let promised = Infinity;
    const buckets = new Buckets({ burst: 3, perSecond: 0.25 }, () => now);
    for (const pause of pauses) {
      now += pause;
      const wait = buckets.take('a');
      if (now > promised) expect(wait).toBe(0);
      promised = wait === 0 ? Infinity : Math.min(promised, now + wait * 1000);
      if (wait === 0) given++;
      expect(given).toBeLessThanOrEqual(3 + now / 4000 + 1e-9);
    }
  });
  fc.assert(property);
});

test('the oldest bucket is forgotten once there are too many', () => {
  const buckets = new Buckets({ burst: 1, perSecond: 1 }, () => 0);
  for (let name = 0; name <= LIMITS.buckets; name++) buckets.take(String(name));
  expect([buckets.wait('0'), buckets.wait('1')]).toEqual([0, 1]);
});

function underAttackFrom(addresses: number) {
  let now = 0;
  let guesses = 0;
  const attempts = new Attempts(() => now);
  const passes = (network: string, familiar = false) => {
    try {
      return Boolean(attempts.count({ network, username: 'member', familiar }));
    } catch {
      return false;
    }
  };
  for (let second = 0; second < 3600; second += 5) {
    now = second * 1000;
    for (let address = 0; address < addresses; address++) guesses += Number(passes(`stranger ${address}`));
  }
  return { guesses, passes };
}

test('an hour of guessing from a few addresses keeps nobody out', () => {
  const { guesses, passes } = underAttackFrom(4);
  expect(guesses).toBeLessThanOrEqual(4 * 65);
  expect(passes('a new phone')).toBe(true);
});

test('from many addresses it is bounded, and a familiar address still gets in', () => {
  const { guesses, passes } = underAttackFrom(20);
  expect(guesses).toBeLessThanOrEqual(390);
  expect([passes('a new phone'), passes('home', true)]).toEqual([false, true]);
});

test('passwords beyond the queue are refused at once', async () => {
  const room = LIMITS.concurrentPasswords + LIMITS.waitingPasswords;
  const results = await Promise.allSettled(
    Array.from({ length: room + 2 }, () => verifyPassword(undefined, 'x')),
  );
  expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['rate_limited', 'rate_limited']);
});

test.each([
  ['::ffff:192.0.2.1', '192.0.2.1'],
  [' 192.0.2.1:8080', '192.0.2.1'],
  ['[2001:DB8:0:0:1::2]:443', '2001:db8::/64'],
  ['fe80::1%eth0', 'fe80::/64'],
  ['unknown', undefined],
  ['1', undefined],
])('the address %j counts as %s', (text, network) => {
  const address = canonicalAddress(text);
  expect(address && networkOf(address)).toBe(network);
});

test('a list of proxies may mix addresses, ranges and both families', () => {
  const addresses = ['10.2.3.4', '127.0.0.1', '127.0.0.2', '::1', '::2'];
  expect(addresses.filter(rangeMatcher(['10.0.0.0/8', '127.0.0.1', '::1']))).toEqual([
    '10.2.3.4',
    '127.0.0.1',
    '::1',
  ]);
});
