import { LIMITS } from '../../core/limits.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Meta } from '../../store/meta.ts';
import { SITE_REPOSITORY } from './recipe.ts';

/**
 * The images that this installation has left behind. Tags are hashes of content, so another installation on the
 * same engine may use the same one: nothing goes that a container or another image still needs.
 */
export class FormerImages {
  readonly #engine: Engine;
  readonly #meta: Meta;

  constructor(engine: Engine, meta: Meta) {
    this.#engine = engine;
    this.#meta = meta;
  }

  /** Call this with the tags in use whenever they are settled. Those that were before become former ones. */
  replaceWith(tags: string[]): void {
    const before = this.#meta.get('image_tags');
    if (before === JSON.stringify(tags)) return;
    const left = JSON.parse(before ?? '[]').map((tag: string) => [tag, Date.now()]);
    this.#save([...this.#all(), ...left].filter(([tag]) => !tags.includes(tag)));
    this.#meta.set('image_tags', JSON.stringify(tags));
  }

  /** Those left so long ago that a way back is no longer kept. */
  due(): string[] {
    const oldest = Date.now() - LIMITS.formerImageDays * 24 * 3600_000;
    return this.#all().flatMap(([tag, since]) => (since <= oldest ? tag : []));
  }

  /** Gives the tags that it removed. One that is still needed stays on record. */
  async prune(): Promise<string[]> {
    const removed: string[] = [];
    // The site layers first, since they are what needs the others.
    for (const tag of this.due().sort((a, b) => Number(isSite(b)) - Number(isSite(a)))) {
      if (await this.#engine.hasImage(tag)) {
        // The engine would refuse only for the last tag of an image with no children.
        if ((await this.#isNeeded(tag)) || !(await this.#engine.removeImage(tag))) continue;
        removed.push(tag);
      }
      this.#save(this.#all().filter(([each]) => each !== tag));
    }
    return removed;
  }

  async #isNeeded(tag: string): Promise<boolean> {
    if (isSite(tag)) return this.#engine.isImageUsed(tag);
    const [own] = await this.#engine.layers(tag);
    const sites = await this.#engine.layers(SITE_REPOSITORY);
    return sites.some((layers) => own?.every((layer, index) => layer === layers[index]));
  }

  #all(): [tag: string, since: number][] {
    return Object.entries(JSON.parse(this.#meta.get('former_images') ?? '{}'));
  }

  #save(entries: [string, number][]): void {
    this.#meta.set('former_images', JSON.stringify(Object.fromEntries(entries)));
  }
}

function isSite(tag: string): boolean {
  return tag.startsWith(`${SITE_REPOSITORY}:`);
}
