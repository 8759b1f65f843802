import semver from 'semver';
import { z } from 'zod';
import { toolFailure } from './failures.ts';
import { Inventory, shortText } from './inventory.ts';
import type { InstalledPackage, Operation, OutdatedPackage, Source } from './source.ts';
import type { PackageSpec } from './spec.ts';
import { parseAnswer, type Workshop } from './workshop.ts';

const NPM = [
  '/usr/bin/npm',
  '--global',
  '--prefix=/usr/local',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  // By default it takes 70 s to say that there is no network.
  '--fetch-retries=1',
  '--fetch-retry-mintimeout=1000',
];
const outdatedSchema = z.record(z.string(), z.object({ latest: shortText.optional() }));

/** Global npm packages. The user's own lie in /usr/local, and shadow the image's. */
export class NpmPackages implements Source {
  readonly #workshop: Workshop;

  constructor(workshop: Workshop) {
    this.#workshop = workshop;
  }

  async list(operation: Operation): Promise<InstalledPackage[]> {
    return (await this.#inventory(operation)).from('own');
  }

  async outdated(operation: Operation): Promise<OutdatedPackage[]> {
    const own = await this.list(operation);
    if (own.length === 0) return [];
    const ran = await this.#workshop.attempt([...NPM, 'outdated', '--json'], { signal: operation.signal });
    // Its exit code is 1 also when it has merely found some.
    const complained = ran.lines.some((line) => /^npm (ERR!|error)/.test(line));
    if (complained || (ran.exitCode !== 0 && ran.exitCode !== 1)) throw toolFailure(ran);
    const found = new Map(Object.entries(parseAnswer(ran.stdout.trim() || '{}', outdatedSchema)));
    return own.flatMap((each) => {
      const latest = semver.valid(found.get(each.name)?.latest);
      return latest && semver.valid(each.version) && semver.gt(latest, each.version)
        ? { ...each, latest }
        : [];
    });
  }

  async missing(specs: PackageSpec[], operation: Operation): Promise<PackageSpec[]> {
    const inventory = await this.#inventory(operation);
    return specs.filter(({ name, pin }) => {
      const version = inventory.versionOf(name);
      // Only the registry knows what a tag such as `latest` means, so any version will do for one.
      const range = pin ? semver.validRange(pin.slice(1)) : null;
      return version === undefined || (range !== null && !semver.satisfies(version, range));
    });
  }

  async install(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    await this.#workshop.run(
      [...NPM, 'install', '--', ...specs.map(({ name, pin }) => name + pin)],
      operation,
    );
    return (await this.#inventory(operation)).of(specs);
  }

  async update(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    (await this.#inventory(operation)).requireInstalled(specs);
    return this.install(
      specs.map((spec) => ({ ...spec, pin: spec.pin || '@latest' })),
      operation,
    );
  }

  async remove(specs: PackageSpec[], operation: Operation): Promise<void> {
    (await this.#inventory(operation)).requireRemovable(specs);
    await this.#workshop.run([...NPM, 'uninstall', '--', ...specs.map(({ name }) => name)], operation);
  }

  #inventory(operation: Operation): Promise<Inventory> {
    return Inventory.take(this.#workshop, 'npm', operation);
  }
}
