import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 5;

/** The same items, with a turn for other requests now and then. For a long loop whose work never waits. */
export async function* paced<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  let turnEnds = performance.now() + TURN_MS;
  for (const item of items) {
    if (performance.now() > turnEnds) {
      await nextTurn();
      turnEnds = performance.now() + TURN_MS;
    }
    yield item;
  }
}
