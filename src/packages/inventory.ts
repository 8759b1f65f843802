import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import type { InstalledPackage, Operation } from './source.ts';
import { formatSpec, type PackageKind, type PackageSpec } from './spec.ts';
import type { Workshop } from './workshop.ts';

export const shortText = z.string().transform((text) => text.slice(0, 256));

const entrySchema = z.object({
  name: shortText,
  version: shortText,
  origin: z.enum(['own', 'image', 'dependency', 'unrestored', 'broken']),
});
type Entry = z.output<typeof entrySchema>;

/** The packages of one kind that a computer has at one moment, the image's included. */
export class Inventory {
  readonly #kind: PackageKind;
  readonly #entries: Map<string, Entry>;

  static async take(workshop: Workshop, kind: PackageKind, operation: Operation): Promise<Inventory> {
    return new Inventory(kind, await workshop.ask([kind], z.array(entrySchema), operation));
  }

  constructor(kind: PackageKind, entries: Entry[]) {
    this.#kind = kind;
    this.#entries = new Map(entries.map((entry) => [entry.name, entry]));
  }

  from(origin: Entry['origin']): InstalledPackage[] {
    return [...this.#entries.values()]
      .filter((entry) => entry.origin === origin)
      .map(({ name, version }) => ({ kind: this.#kind, name, version }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  originOf(name: string): Entry['origin'] | undefined {
    return this.#entries.get(name)?.origin;
  }

  versionOf(name: string): string | undefined {
    const entry = this.#entries.get(name);
    return entry?.origin === 'unrestored' || entry?.origin === 'broken' ? undefined : entry?.version;
  }

  /** Those of the specs that are installed, each once. */
  of(specs: PackageSpec[]): InstalledPackage[] {
    return [...new Set(specs.map(({ name }) => name))].flatMap((name) => {
      const version = this.versionOf(name);
      return version === undefined ? [] : { kind: this.#kind, name, version };
    });
  }

  requireInstalled(specs: PackageSpec[]): void {
    const absent = specs.find(({ name }) => this.versionOf(name) === undefined);
    if (absent) throw notInstalled(absent);
  }

  requireRemovable(specs: PackageSpec[]): void {
    for (const spec of specs) {
      const origin = this.originOf(spec.name);
      if (!origin) throw notInstalled(spec);
      if (origin === 'image') {
        const message = `${formatSpec(spec)} comes with the image. Only what was installed on top can be removed here.`;
        throw new BerthError('conflict', message);
      }
    }
  }
}

function notInstalled(spec: PackageSpec): BerthError {
  return new BerthError(
    'not_found',
    `${formatSpec({ ...spec, pin: '' })} is not installed. List the packages to see what is.`,
  );
}
