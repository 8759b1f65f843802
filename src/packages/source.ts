import type { PackageKind, PackageSpec } from './spec.ts';

export interface InstalledPackage {
  kind: PackageKind;
  name: string;
  version: string;
}

export interface OutdatedPackage extends InstalledPackage {
  latest: string;
}

export interface Operation {
  /** Aborts when the caller stops waiting. */
  signal: AbortSignal;
  /** One line at a time, for a person who is watching. */
  progress?(line: string): void;
}

/** One kind of package. Every spec that it is given is of that kind. */
export interface Source {
  /** What was installed on top of the image. */
  list(operation: Operation): Promise<InstalledPackage[]>;
  outdated(operation: Operation): Promise<OutdatedPackage[]>;
  /** Those that nothing satisfies yet, pin included, counting the image too. It needs no network. */
  missing(specs: PackageSpec[], operation: Operation): Promise<PackageSpec[]>;
  install(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]>;
  update(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]>;
  remove(specs: PackageSpec[], operation: Operation): Promise<void>;
}
