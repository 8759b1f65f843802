import { posix } from 'node:path';
import { LIMITS } from '../core/limits.ts';

interface Node {
  children?: Map<string, Node>;
  /** Of a link: its text. */
  target?: string;
}

// Far more than a real link needs, and few enough that a skill full of links is checked at once.
const MOST_STEPS = 2 * LIMITS.folderDepth;

/** The shape of a skill that is not on a disk yet. */
export class Outline {
  readonly #top: Node = {};
  /** How many entries there are, with the folders that a ZIP only implies. */
  size = 0;

  add(path: string, target?: string): void {
    let node = this.#top;
    for (const name of path.split('/')) {
      node.children ??= new Map();
      if (!node.children.has(name)) this.size++;
      const child = node.children.get(name) ?? {};
      node.children.set(name, child);
      node = child;
    }
    node.target = target;
  }

  /** Follows a path as the kernel does: `..` after a link starts from where the link led. */
  staysInside(path: string): boolean {
    const here: Node[] = [];
    const ahead = path.split('/').reverse();
    let [links, steps] = [0, ahead.length];
    for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      if (name === '' || name === '.') continue;
      if (name === '..') {
        if (here.pop() === undefined) return false;
        continue;
      }
      const node = (here.at(-1) ?? this.#top).children?.get(name) ?? {};
      if (node.target === undefined) {
        here.push(node);
        continue;
      }
      const names = node.target.split('/').reverse();
      steps += names.length;
      if (posix.isAbsolute(node.target) || ++links > LIMITS.linksPerPath || steps > MOST_STEPS) return false;
      ahead.push(...names);
    }
    return true;
  }
}
