import PQueue from 'p-queue';
import { explain, hasCode } from '../../core/errors.ts';
import type { ContainerSpec } from '../../engine/engine.ts';
import { installationLabel, NETWORK_LABEL } from '../spec.ts';
import { Firewall, type FirewallParts, type Gap } from './firewall.ts';
import { bridgeName, NO_NETWORK, REACH_LABEL } from './names.ts';

/** This installation's networks, and the firewall around them. They change one step at a time. */
export class Networks {
  readonly #parts: FirewallParts;
  readonly #firewall: Firewall;
  readonly #changes = new PQueue({ concurrency: 1 });
  readonly #made = new Set<string>();
  readonly #joining = new Set<ContainerSpec>();
  #guarded: Promise<Gap | undefined> | undefined;

  constructor(parts: FirewallParts) {
    this.#parts = parts;
    this.#firewall = new Firewall(parts);
  }

  /** Creates a container, and first its network if that is new. Await `guard` before anything runs in it. */
  async run(spec: ContainerSpec): Promise<string> {
    if (spec.network === NO_NETWORK) return this.#parts.engine.run(spec);
    this.#joining.add(spec);
    try {
      if (!this.#made.has(spec.network)) await this.#changes.add(() => this.#make(spec));
      // It loads while the container starts.
      void this.guard();
      return await this.#parts.engine.run(spec);
    } finally {
      this.#joining.delete(spec);
    }
  }

  /** Resolves once the firewall covers every network. It costs nothing until there is reason to doubt that. */
  guard(): Promise<Gap | undefined> {
    if (this.#guarded) return this.#guarded;
    const loading = this.#changes.add(() => this.#firewall.load());
    loading.catch(() => {
      if (this.#guarded === loading) this.#guarded = undefined;
    });
    this.#guarded = loading;
    return loading;
  }

  /** As of the last load, with no question to the engine. */
  get gap(): Gap | undefined {
    return this.#firewall.gap;
  }

  /** For when the engine or its machine may have restarted. */
  doubtFirewall(): void {
    this.#guarded = undefined;
  }

  /** For when someone may have pruned a network. */
  doubt(): void {
    this.#made.clear();
    this.doubtFirewall();
  }

  /** Restores a table that somebody flushed, and follows the host's resolvers. Nobody waits for it meanwhile. */
  refresh(): Promise<void> {
    const { engine, site } = this.#parts;
    return this.#changes.add(async () => {
      // Also while it is in doubt: running containers depend on it, and may not ask for `guard` for days.
      if ((await engine.networks(installationLabel(site))).length === 0) return;
      const known = this.#guarded;
      const gap = await this.#firewall.load().catch((error: unknown) => {
        this.doubtFirewall();
        throw error;
      });
      if (known && this.#guarded === known) this.#guarded = Promise.resolve(gap);
    });
  }

  /** An engine has room for about 30 networks, so each goes with its last container, and its rules with it. */
  removeUnused(): Promise<void> {
    const { engine, site, log } = this.#parts;
    return this.#changes.add(async () => {
      let removed = false;
      for (const { name } of await engine.networks(installationLabel(site))) {
        if (this.#isJoined(name) || (await engine.count({ key: NETWORK_LABEL, value: name })) > 0) continue;
        if (this.#isJoined(name)) continue;
        this.#made.delete(name);
        removed = (await engine.removeNetwork(name)) || removed;
      }
      if (!removed) return;
      await this.#firewall.load().catch((error: unknown) => {
        if (hasCode(error, 'engine_unavailable')) throw error;
        log.warn({ cause: explain(error) }, "a removed network's rules stay, and match nothing");
      });
    });
  }

  async #make({ network: name, labels }: ContainerSpec): Promise<void> {
    if (this.#made.has(name)) return;
    const { key, value } = installationLabel(this.#parts.site);
    await this.#parts.engine.ensureNetwork({
      name,
      bridge: bridgeName(name),
      labels: { [key]: value, [REACH_LABEL]: labels[REACH_LABEL] ?? '' },
    });
    this.doubtFirewall();
    this.#made.add(name);
  }

  #isJoined(name: string): boolean {
    return [...this.#joining].some(({ network }) => network === name);
  }
}
