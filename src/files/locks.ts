import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { childOf, isWithin, quoted } from '../namespace/paths.ts';
import type { Target } from '../namespace/router.ts';

interface Claim {
  keys: string[];
  released: Promise<void>;
}

/**
 * Serialises changes to a path, across all users. A folder's lock covers what is in it. Claims are served in
 * order and each takes all its paths at once, so two moves cannot deadlock.
 */
export class Locks {
  readonly #claims = new Set<Claim>();

  async hold<T>(targets: [Target, ...Target[]], work: () => Promise<T>): Promise<T> {
    const keys = targets.map(({ area, segments }) => childOf(`/${area.id}`, ...segments));
    const earlier = [...this.#claims].filter((claim) =>
      claim.keys.some((held) => keys.some((key) => isWithin(key, held) || isWithin(held, key))),
    );
    let release = (): void => undefined;
    const claim = {
      keys,
      released: new Promise<void>((resolve) => {
        release = resolve;
      }),
    };
    this.#claims.add(claim);
    try {
      if (earlier.length > 0) await waitFor(earlier, targets[0].path);
      return await work();
    } finally {
      this.#claims.delete(claim);
      release();
    }
  }
}

/** A lock that belongs to a folder, and neither waits for the files in it nor holds them up. No name has a NUL. */
export function apartFromContent({ area, segments, path }: Target, ...names: string[]): Target {
  return { area, path, segments: [...segments, '\0', ...names] };
}

function waitFor(claims: Claim[], path: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(
        new BerthError(
          'conflict',
          `${quoted(path)} is busy with another change, such as an upload. Retry later.`,
        ),
      );
    }, LIMITS.lockWaitSeconds * 1000);
    void Promise.all(claims.map(({ released }) => released)).then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
