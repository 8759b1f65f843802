import { BerthError, explain, hasCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Log } from '../../core/log.ts';
import type { InstalledPackage, Operation, OutdatedPackage, Source } from '../source.ts';
import { type PackageSpec, parseSpec } from '../spec.ts';
import { GithubApi } from './api.ts';
import { assetOf, type Build, buildOf, firstBuild, nextBuild, type Target } from './choose.ts';
import { GithubHttp } from './http.ts';
import { architectureOf } from './platform.ts';
import type { Tool, Version } from './records.ts';
import { Shelf } from './shelf.ts';
import { stage } from './stage.ts';
import { Turns } from './turns.ts';

export interface GithubOptions {
  /** The folder that containers mount. It is never replaced, and all links in it are relative. */
  folder: string;
  /** Outside the mount, on the same file system. Only `github` in it is used. */
  staging: string;
  apiUrl: string;
  token?: string | undefined;
  /** The engine's, as Docker, Node or `uname` spells it. The default is the host's. */
  architecture?: string | undefined;
  log: Pick<Log, 'warn'>;
}

export interface InstalledTool
  extends InstalledPackage,
    Pick<Version, 'pinned' | 'prerelease' | 'asset' | 'sha256' | 'verified_by' | 'commands'> {
  /** The tag that a rollback would return to. */
  previous: string | null;
}

export interface ReleaseChoice {
  tag: string;
  date: string;
  prerelease: boolean;
  /** Null if the release has no build for this box. */
  asset: { name: string; size: number } | null;
}

/** The records as an operation wants them to be, and the versions that it has staged. */
interface Draft {
  tools: Map<string, Tool>;
  added: string[];
}

/** Programs from GitHub releases, installed once for every container. A change applies whole or not at all. */
export class GithubTools implements Source {
  readonly #options: GithubOptions;
  readonly #api: GithubApi;
  readonly #shelf: Shelf;
  readonly #turns = new Turns();

  constructor(options: GithubOptions) {
    this.#options = options;
    this.#api = new GithubApi(new GithubHttp(options.apiUrl, options.token));
    this.#shelf = new Shelf(options.folder, options.staging);
  }

  /** Makes the folders, and finishes or clears away what a crash cut short. For the daemon's start. */
  recover(): Promise<void> {
    return this.#turns.take({ signal: new AbortController().signal }, () => this.#shelf.converge());
  }

  async list(): Promise<InstalledTool[]> {
    return (await this.#shelf.tools()).map(describe);
  }

  async missing(specs: PackageSpec[]): Promise<PackageSpec[]> {
    const tools = await this.#shelf.tools();
    return specs.filter(
      ({ name, pin }) =>
        !tools.some((tool) => tool.name === name && (!pin || pin === `@${tool.current.tag}`)),
    );
  }

  /** Leaves out pinned tools, so with no others it makes no request. */
  outdated(operation: Operation): Promise<OutdatedPackage[]> {
    return this.#turns.take(operation, async ({ signal, progress }) => {
      const found: OutdatedPackage[] = [];
      for (const { name, current } of await this.#shelf.tools()) {
        if (current.pinned) continue;
        try {
          const next = nextBuild(await this.#api.releases(name, signal), this.#target(name), current);
          if (next) found.push({ kind: 'github', name, version: current.tag, latest: next.tag });
        } catch (error) {
          // One deleted repository must not hide the updates of the others.
          if (!hasCode(error, 'not_found', 'too_large')) throw error;
          progress?.(`Skipped ${name}: ${error.message}`);
        }
      }
      return found;
    });
  }

  /** The recent releases of `owner/repo`, last published first. */
  async releases(name: string, operation: Operation): Promise<ReleaseChoice[]> {
    const target = this.#target(parseSpec(`github:${name}`).name);
    const releases = await this.#turns.take(operation, ({ signal }) =>
      this.#api.releases(target.name, signal),
    );
    return releases
      .toSorted((a, b) => b.date.localeCompare(a.date))
      .map((release) => {
        const { tag, date, prerelease } = release;
        const asset = assetOf(release, target);
        return { tag, date, prerelease, asset: asset ? { name: asset.name, size: asset.size } : null };
      });
  }

  /** A spec with a tag pins the tool, and one without lifts the pin. */
  install(specs: PackageSpec[], operation: Operation): Promise<InstalledTool[]> {
    return this.#change(specs, operation, (spec, draft, turn) => this.#bring(spec, draft, turn));
  }

  /** A pinned tool moves only for a spec with a tag. */
  update(specs: PackageSpec[], operation: Operation): Promise<InstalledTool[]> {
    return this.#change(specs, operation, async (spec, draft, turn) => {
      const { name, current } = installed(spec, draft);
      if (spec.pin || !current.pinned) await this.#bring(spec, draft, turn);
      else turn.progress?.(`${name} stays pinned to ${current.tag}. Install it with no tag to lift the pin.`);
    });
  }

  /** Swaps each tool with its previous version, with no network. A second rollback undoes the first. */
  rollback(specs: PackageSpec[], operation: Operation): Promise<InstalledTool[]> {
    return this.#change(specs, operation, (spec, draft) => {
      const { name, current, previous } = installed(spec, draft);
      if (!previous)
        throw new BerthError('conflict', `${name} has no previous version. Install one by its tag.`);
      draft.tools.set(name, { name, current: previous, previous: current });
    });
  }

  async remove(specs: PackageSpec[], operation: Operation): Promise<void> {
    await this.#change(specs, operation, (spec, draft) => {
      draft.tools.delete(installed(spec, draft).name);
    });
  }

  async #change(
    given: PackageSpec[],
    operation: Operation,
    edit: (spec: PackageSpec, draft: Draft, turn: Operation) => Promise<void> | void,
  ): Promise<InstalledTool[]> {
    const specs = distinct(given);
    return this.#turns.take(operation, async (turn) => {
      await this.#shelf.converge();
      try {
        const before = await this.#shelf.tools();
        const draft: Draft = { tools: new Map(before.map((tool) => [tool.name, tool])), added: [] };
        for (const spec of specs) await edit(spec, draft, turn);
        turn.signal.throwIfAborted();
        const tools = [...draft.tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
        await this.#shelf.commit(tools, draft.added);
        return specs.flatMap(({ name }) => draft.tools.get(name) ?? []).map(describe);
      } finally {
        // The outcome is settled by now, and the next change tidies up too.
        await this.#shelf.converge().catch((error: unknown) => {
          this.#options.log.warn({ cause: explain(error) }, 'the tools folder could not be tidied');
        });
      }
    });
  }

  async #bring(spec: PackageSpec, draft: Draft, turn: Operation): Promise<void> {
    const { name } = spec;
    const pinned = spec.pin !== '';
    const tool = draft.tools.get(name);
    if (!tool && draft.tools.size >= LIMITS.githubTools) {
      throw new BerthError('conflict', `${LIMITS.githubTools} GitHub tools is the most. Remove one first.`);
    }
    const build = await this.#wanted(spec, tool?.current, turn.signal);
    if (build) {
      const staged = await stage({ api: this.#api, shelf: this.#shelf }, this.#target(name), build, turn);
      draft.added.push(staged.id);
      draft.tools.set(name, { name, current: { ...staged, pinned }, previous: tool?.current });
    } else if (tool) {
      turn.progress?.(`${name} is already at ${tool.current.tag}`);
      draft.tools.set(name, { ...tool, current: { ...tool.current, pinned } });
    }
  }

  /** Undefined if what is installed will do. */
  async #wanted(
    spec: PackageSpec,
    current: Version | undefined,
    signal: AbortSignal,
  ): Promise<Build | undefined> {
    const target = this.#target(spec.name);
    if (spec.pin) {
      const build = buildOf(await this.#api.release(spec.name, spec.pin.slice(1), signal), target);
      // By the asset, since a tag such as `nightly` gets new files.
      return build.asset.id === current?.asset_id && build.tag === current.tag ? undefined : build;
    }
    const releases = await this.#api.releases(spec.name, signal);
    return current ? nextBuild(releases, target, current) : firstBuild(releases, target);
  }

  #target(name: string): Target {
    return { name, architecture: architectureOf(this.#options.architecture ?? process.arch) };
  }
}

function distinct(specs: PackageSpec[]): PackageSpec[] {
  const byName = new Map(specs.map((spec) => [spec.name, spec]));
  const twice = specs.find(({ name, pin }) => byName.get(name)?.pin !== pin);
  if (twice) throw new BerthError('invalid_input', `${twice.name} is named with two versions. Choose one.`);
  return [...byName.values()];
}

function installed({ name }: PackageSpec, draft: Draft): Tool {
  const tool = draft.tools.get(name);
  if (tool) return tool;
  throw new BerthError('not_found', `github:${name} is not installed. List the packages to see what is.`);
}

function describe({ name, current, previous }: Tool): InstalledTool {
  const { tag, pinned, prerelease, asset, sha256, verified_by, commands } = current;
  const details = {
    pinned,
    prerelease,
    asset,
    sha256,
    verified_by,
    commands,
    previous: previous?.tag ?? null,
  };
  return { kind: 'github', name, version: tag, ...details };
}
