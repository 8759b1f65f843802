import { EventEmitter } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { BerthError, hasCode } from '../../core/errors.ts';
import type { Engine, Work } from '../../engine/engine.ts';
import type { Meta } from '../../store/meta.ts';
import { baseImage } from './base.ts';
import { FormerImages } from './former.ts';
import { stepper } from './progress.ts';
import { type Ingredients, type Layer, type Recipe, recipe } from './recipe.ts';

/** The image that computers run. It is built once, however many ask for it at the same time. */
export class Images extends EventEmitter<{ progress: [message: string]; changed: [] }> {
  readonly #engine: Engine;
  readonly #meta: Meta;
  readonly #ingredients: Ingredients;
  readonly #former: FormerImages;
  readonly #builds = new PQueue({ concurrency: 1 });
  readonly #stopping = new AbortController();
  #recipe: Recipe;
  #usable: string | undefined;
  #ensuring: Promise<string> | undefined;
  #refreshing: Promise<string> | undefined;

  constructor(engine: Engine, meta: Meta, ingredients: Ingredients) {
    super();
    this.setMaxListeners(0);
    this.#engine = engine;
    this.#meta = meta;
    this.#ingredients = ingredients;
    this.#former = new FormerImages(engine, meta);
    this.#recipe = recipe(ingredients, meta.get('image_refreshed_at') ?? 'never');
  }

  /** The tag that the settings ask for, built or not. */
  get tag(): string {
    return this.#recipe.site.tag;
  }

  get building(): boolean {
    return this.#builds.pending > 0;
  }

  exists(): Promise<boolean> {
    return this.#engine.hasImage(this.tag);
  }

  /** Also true while a new image is built, if the last one can serve. */
  async canRun(): Promise<boolean> {
    return (await this.exists()) || (await this.previous()) !== undefined;
  }

  /** The image to run now. While a new one is built, or if its build fails, the last one still serves. */
  async usable(): Promise<string> {
    if (this.#usable) return this.#usable;
    if (await this.exists()) return this.ensure();
    const previous = await this.previous();
    this.#usable ??= previous;
    return this.#usable ?? this.ensure();
  }

  /** The image that was last built here, if the engine still has it. */
  async previous(): Promise<string | undefined> {
    const tag = this.#meta.get('image');
    return tag && (await this.#engine.hasImage(tag)) ? tag : undefined;
  }

  /** For when the engine may have lost the image, as after `docker image prune`. */
  doubt(): void {
    this.#usable = undefined;
  }

  ensure(): Promise<string> {
    this.#ensuring ??= this.#builds
      .add(async () => this.#adopt(await this.#build(this.#recipe)))
      .finally(() => {
        this.#ensuring = undefined;
      });
    return this.#ensuring;
  }

  /** Builds again with today's Debian packages, under a new tag. Nothing changes unless that succeeds. */
  refresh(): Promise<string> {
    this.#refreshing ??= this.#builds
      .add(async () => {
        const now = new Date().toISOString();
        const built = await this.#build(recipe(this.#ingredients, now));
        this.#meta.set('image_refreshed_at', now);
        return this.#adopt(built);
      })
      .finally(() => {
        this.#refreshing = undefined;
      });
    return this.#refreshing;
  }

  /** The former tags that `prune` will try to remove. */
  due(): string[] {
    return this.#former.due();
  }

  /** Not beside a build, which may be taking one of them back. */
  async prune(): Promise<string[]> {
    return this.building || this.due().length === 0 ? [] : this.#former.prune();
  }

  /** Builds it again if it has gone, as when another installation pruned a tag that no container was using. */
  async keep(): Promise<void> {
    if (this.building || (await this.canRun())) return;
    this.doubt();
    await this.ensure();
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    await this.#builds.onIdle();
  }

  #adopt(built: Recipe): string {
    const replaced = this.#meta.get('image');
    this.#recipe = built;
    this.#usable = this.#meta.set('image', built.site.tag);
    this.#former.replaceWith([built.site.tag, built.tools.tag]);
    if (replaced && replaced !== this.#usable) this.emit('changed');
    return this.#usable;
  }

  async #build(wanted: Recipe): Promise<Recipe> {
    const { tools, site } = wanted;
    const step = stepper((message) => this.emit('progress', message), this.#stopping.signal);
    try {
      if (await this.#engine.hasImage(site.tag)) return wanted;
      if (!(await this.#engine.hasImage(tools.tag))) {
        const args = { ...tools.args, BASE_IMAGE: await baseImage(this.#engine, step) };
        await step(`Building the ${tools.target} image, which can take a few minutes`, (work) =>
          this.#buildLayer({ ...tools, args }, work),
        );
      }
      await step("Adding this installation's account, certificates and extra packages", (work) =>
        this.#buildLayer(site, work),
      );
      return wanted;
    } catch (cause) {
      if (hasCode(cause, 'engine_unavailable')) throw cause;
      throw new BerthError('image_unavailable', 'The container image could not be built.', { cause });
    }
  }

  async #buildLayer({ files, ...build }: Layer, work: Work): Promise<void> {
    const context = await mkdtemp(join(tmpdir(), 'berth-build-'));
    try {
      for (const [name, content] of Object.entries(files)) await writeFile(join(context, name), content);
      await this.#engine.build({ ...build, context }, work);
    } finally {
      await rm(context, { recursive: true, force: true });
    }
  }
}
