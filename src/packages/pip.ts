import { z } from 'zod';
import { causeOf, toolFailure } from './failures.ts';
import { Inventory, shortText } from './inventory.ts';
import type { InstalledPackage, Operation, OutdatedPackage, Source } from './source.ts';
import { canonicalName, type PackageSpec } from './spec.ts';
import { parseAnswer, type Workshop } from './workshop.ts';

const PIP = ['/usr/bin/pip', '--disable-pip-version-check', '--retries=2'];
// pip passes over an index that fails, and says so only in its log. A 404 is a package that came from elsewhere.
// So is a 403 beside an index that answers: one on S3, such as PyTorch's, says that of all that it lacks.
const TELLING_FAILURES = [
  'bash',
  '-c',
  `log=$(mktemp); "$@" --log="$log"; code=$?
  lacks=404; grep -q 'Fetched page' "$log" && lacks='40[34]'
  grep 'Could not fetch URL' "$log" | grep -v ": $lacks " | head -n 1 >&2; rm "$log"; exit $code`,
  'bash',
];
const outdatedSchema = z.array(z.object({ name: shortText, version: shortText, latest_version: shortText }));

/** The system Python's packages. The user's own lie in /usr/local, and shadow the image's. */
export class PipPackages implements Source {
  readonly #workshop: Workshop;

  constructor(workshop: Workshop) {
    this.#workshop = workshop;
  }

  async list(operation: Operation): Promise<InstalledPackage[]> {
    return (await this.#inventory(operation)).from('own');
  }

  async outdated(operation: Operation): Promise<OutdatedPackage[]> {
    const inventory = await this.#inventory(operation);
    if (inventory.from('own').length === 0) return [];
    const skipped = inventory.from('image').map(({ name }) => `--exclude=${name}`);
    const words = [...TELLING_FAILURES, ...PIP, 'list', '--outdated', '--format=json', ...skipped];
    const ran = await this.#workshop.run(words, { signal: operation.signal });
    if (causeOf(ran).code === 'source_unavailable') throw toolFailure(ran);
    return parseAnswer(ran.stdout, outdatedSchema).map(({ name, version, latest_version }) => ({
      kind: 'pip',
      name: canonicalName('pip', name),
      version,
      latest: latest_version,
    }));
  }

  async missing(specs: PackageSpec[], operation: Operation): Promise<PackageSpec[]> {
    const question = ['pip_satisfies', ...specs.map(requirement)];
    const satisfied = await this.#workshop.ask(question, z.array(z.boolean()), operation);
    return specs.filter((_, index) => !satisfied[index]);
  }

  install(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    return this.#install(specs, [], operation);
  }

  async update(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    (await this.#inventory(operation)).requireInstalled(specs);
    return this.#install(specs, ['--upgrade'], operation);
  }

  async remove(specs: PackageSpec[], operation: Operation): Promise<void> {
    (await this.#inventory(operation)).requireRemovable(specs);
    await this.#workshop.run(
      [...PIP, 'uninstall', '--yes', '--', ...specs.map(({ name }) => name)],
      operation,
    );
  }

  async #install(specs: PackageSpec[], flags: string[], operation: Operation): Promise<InstalledPackage[]> {
    const words = [...PIP, 'install', '--progress-bar=off', ...flags, '--', ...specs.map(requirement)];
    await this.#workshop.run(words, operation);
    return (await this.#inventory(operation)).of(specs);
  }

  #inventory(operation: Operation): Promise<Inventory> {
    return Inventory.take(this.#workshop, 'pip', operation);
  }
}

function requirement({ name, pin }: PackageSpec): string {
  return name + pin;
}
