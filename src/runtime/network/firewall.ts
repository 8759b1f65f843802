import { hasCode } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import { parseReach, reachOf } from '../../core/reach.ts';
import type { Engine, EngineKind } from '../../engine/engine.ts';
import type { Images } from '../image/images.ts';
import { GUEST_TARGET, installationLabel, PYTHON, type Site } from '../spec.ts';
import { bridgeName, REACH_LABEL, tableName } from './names.ts';
import { type Bridge, firewallRules } from './rules.ts';

export interface FirewallParts {
  engine: Engine;
  images: Images;
  log: Log;
  site: Site;
}

/** Why `internet` is not enforced. Members read `summary`; `cause` is for an admin. */
export interface Gap {
  summary: string;
  cause?: string;
}

// On these, a container's traffic leaves through a program on the host, where no rule of ours sees it.
const OUT_OF_SIGHT: Partial<Record<EngineKind, string>> = {
  rootless: 'the engine is rootless',
  desktop: 'the engine is Docker Desktop',
};

/** This installation's nftables table, which keeps its bridges off the host and the home network. */
export class Firewall {
  readonly #parts: FirewallParts;
  /** As of the last load. */
  gap: Gap | undefined;
  #hasWorked = false;
  #logged: string | undefined;

  constructor(parts: FirewallParts) {
    this.#parts = parts;
  }

  /** Makes the table match the networks that exist. Throws if it should work and did not, so that nothing runs. */
  async load(): Promise<Gap | undefined> {
    const { engine, site, log } = this.#parts;
    const bridges = (await engine.networks(installationLabel(site))).map(({ name, labels, gateway }) => ({
      name: bridgeName(name),
      reach: parseReach(labels[REACH_LABEL]) ?? reachOf('internet'),
      resolver: site.podman ? gateway : undefined,
    }));
    const cause = await this.#apply(bridges);
    if (cause && this.#hasWorked) throw new Error(`The firewall could not be loaded: ${cause}`);
    // A kernel may take an empty table, and lack what the real rules need.
    this.#hasWorked ||= !cause && bridges.some(({ reach }) => reach.mode === 'internet');
    const reason = OUT_OF_SIGHT[site.engineKind] ?? (cause && 'the engine cannot load nftables rules');
    this.gap = undefined;
    if (!reason) return undefined;
    const summary = `The network mode internet is not enforced, because ${reason}: commands may reach the host and its network.`;
    if (summary !== this.#logged) log.warn({ cause }, summary);
    this.#logged = summary;
    this.gap = { summary, cause };
    return this.gap;
  }

  /** Gives the complaint of an engine or a kernel that cannot do it. */
  async #apply(bridges: Bridge[]): Promise<string | undefined> {
    const { engine, images, site } = this.#parts;
    // The last one built, because removing a container must not wait for a build.
    const image = await images.previous();
    if (!image && bridges.length === 0) return undefined;
    if (!image) throw new Error('There is no image to load the firewall with.');
    try {
      const complaint = await engine.runHelper({
        image,
        onHostNetwork: true,
        capabilities: ['NET_ADMIN'],
        mounts: [{ source: site.guestFolder, target: GUEST_TARGET, writable: false }],
        command: [
          ...PYTHON,
          `${GUEST_TARGET}/firewall.py`,
          ...firewallRules(tableName(site.installation), bridges),
        ],
      });
      return complaint || undefined;
    } catch (error) {
      // An ordinary engine can run this helper, so there a failure is a fault, such as a full disk.
      if (site.engineKind === 'ordinary' || hasCode(error, 'engine_unavailable')) throw error;
      return String(error);
    }
  }
}
