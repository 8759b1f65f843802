interface Place {
  /** The same for everybody who sees this place, wherever they see it. */
  id: string;
  /** Its absolute path in the namespace. */
  at: string;
  writable: boolean;
}

export interface MountArea extends Place {
  kind: 'mount';
  /** On the host. */
  source: string;
  /** A folder of Berth's, outside every mount, for the trash and for unfinished writes. */
  backstage?: string;
  /** A directory of the host's own, which may be slow or missing and has owners of its own. */
  linked?: boolean;
}

export interface MemoryArea extends Place {
  kind: 'memory';
  scope: 'user' | 'shared';
}

/** A closed level such as `shared/`: a README and the way to other areas, and nothing else. */
export interface IndexArea extends Place {
  kind: 'index';
  readme: string;
}

export interface ContainerArea extends Place {
  kind: 'container';
}

export type Area = MountArea | MemoryArea | IndexArea | ContainerArea;

/** All that one user can reach. It has an area at `/`, or is empty if the account is closed. */
export type View = readonly Area[];

/** True if `view` still gives this much access to the area, under whatever name. */
export function allows(view: View, area: Pick<Area, 'id' | 'writable'>): boolean {
  return view.some(({ id, writable }) => id === area.id && (writable || !area.writable));
}
