import type { TimeZones } from '../accounts/time-zones.ts';
import type { Users } from '../accounts/users.ts';
import type { DataFolder } from '../core/data-folder.ts';
import { LIMITS } from '../core/limits.ts';
import type { Owner } from '../core/owner.ts';
import { NO_REACH, reachOf } from '../core/reach.ts';
import { layOutMountPoints, makeUserFolders } from '../files/mount-points.ts';
import { writeZoneFolder } from '../files/zone-folder.ts';
import { type Bind, bindsOf, CLOSED_ROOTS, viewOf } from '../namespace/layout.ts';
import { HOME } from '../namespace/paths.ts';
import type { View } from '../namespace/view.ts';
import { sandboxView } from '../namespace/workspace.ts';
import type { Groups } from '../policy/groups.ts';
import type { User } from '../policy/principal.ts';
import type { Sandbox, SandboxRecords } from '../runtime/sandbox-records.ts';
import type { Plan } from '../runtime/spec.ts';
import type { Access } from '../sharing/access-changes.ts';
import type { Spaces } from '../sharing/spaces.ts';

interface Parts {
  users: Users;
  timeZones: TimeZones;
  groups: Groups;
  spaces: Spaces;
  sandboxes: SandboxRecords;
  data: DataFolder;
  owner: Owner;
  /** Added to the allow-list of every group. */
  networkAllow: string[];
  mountable(mount: Bind): boolean;
}

const CLOSED: Access = { view: [], reach: NO_REACH, container: { sealed: true, reach: NO_REACH } };
const INSTALLS = '/usr/local';

/**
 * The file tools and the containers' mounts both come from here, so they cannot disagree. A computer's id is its
 * user's or a sandbox's.
 */
export class Plans {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  viewOf(computerId: string): View {
    const sandbox = this.#parts.sandboxes.get(computerId);
    const view = this.#view(this.#active(sandbox?.userId ?? computerId));
    return sandbox ? sandboxView(view, sandbox.id, sandbox.workspace, sandbox.inputs) : view;
  }

  accessOf(userId: string): Access {
    const user = this.#active(userId);
    if (!user) return CLOSED;
    const { profile, network, network_allow } = this.#parts.groups.of(user);
    const reach = reachOf(network, [...network_allow, ...this.#parts.networkAllow]);
    const sealed = profile === 'sealed';
    return { view: this.#view(user), reach, container: { sealed, reach: sealed ? NO_REACH : reach } };
  }

  plan(computerId: string): Plan | undefined {
    const sandbox = this.#parts.sandboxes.get(computerId);
    return sandbox ? this.#forSandbox(sandbox) : this.#forUser(computerId);
  }

  /** Nothing that the user installed is in it, and with a read-only root nothing is restored. */
  throwawayPlan(userId: string, id: string): Plan | undefined {
    const plan = this.#forUser(userId);
    if (!plan) return undefined;
    const mounts = plan.mounts.filter(({ target }) => target !== INSTALLS);
    return { ...plan, title: `${plan.title} (throwaway)`, ...this.#beside(id, mounts) };
  }

  #forUser(id: string): Plan | undefined {
    const { data, owner, timeZones } = this.#parts;
    const user = this.#active(id);
    if (!user) return undefined;
    const { view, container } = this.accessOf(id);
    const mounts = bindsOf(data, id, view).filter(this.#parts.mountable);
    return {
      title: user.username,
      timeZone: timeZones.of(id),
      ...container,
      mounts: container.sealed ? withoutInstalling(mounts) : mounts,
      layOut(present) {
        makeUserFolders(data, id, owner);
        writeZoneFolder(data.zone(id), timeZones.of(id));
        layOutMountPoints(data, id, present);
      },
    };
  }

  #forSandbox({ id, userId, workspace }: Sandbox): Plan | undefined {
    const plan = this.#forUser(userId);
    if (!plan) return undefined;
    const { data } = this.#parts;
    const mounts = bindsOf(data, userId, this.viewOf(id))
      .filter(this.#parts.mountable)
      .filter(({ target }) => workspace !== 'none' || target !== INSTALLS);
    return {
      ...plan,
      title: `${plan.title} (sandbox)`,
      reach: NO_REACH,
      atMost: { memoryBytes: LIMITS.sandboxMemoryBytes, cpus: LIMITS.sandboxCpus },
      ...this.#beside(id, withoutInstalling(mounts)),
    };
  }

  /** With closed roots of its own, since removing a mount point detaches it in every container that has it. */
  #beside(id: string, mounts: Bind[]): Pick<Plan, 'sealed' | 'onDemand' | 'mounts'> {
    const own = (mount: Bind): Bind => {
      const root = CLOSED_ROOTS.find((name) => mount.target === `${HOME}/${name}`);
      return root ? { ...mount, source: `${this.#parts.data.sandboxes}/${id}/${root}` } : mount;
    };
    return { sealed: true, onDemand: true, mounts: mounts.map(own) };
  }

  #active(id: string): User | undefined {
    const user = this.#parts.users.byId(id);
    return user?.active ? user : undefined;
  }

  #view(user: User | undefined): View {
    if (!user) return [];
    const { data, spaces, groups } = this.#parts;
    return viewOf(
      data,
      { id: user.id, username: user.username, readsOnly: user.role === 'viewer' },
      spaces.sharesOf(user.id).filter(({ kind }) => kind !== 'memory' || groups.of(user).shared_memory),
    );
  }
}

function withoutInstalling(mounts: Bind[]): Bind[] {
  return mounts.map((mount) => (mount.target === INSTALLS ? { ...mount, writable: false } : mount));
}
