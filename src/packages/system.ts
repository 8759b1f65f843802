import { z } from 'zod';
import { GUEST_TARGET, PYTHON } from '../runtime/spec.ts';
import { causeOf, type Ran, toolFailure } from './failures.ts';
import { Inventory } from './inventory.ts';
import type { InstalledPackage, Operation, OutdatedPackage, Source } from './source.ts';
import type { PackageSpec } from './spec.ts';
import type { Workshop } from './workshop.ts';

const SUDO = ['/usr/bin/sudo', '-n'];
const APT = [
  ...SUDO,
  '/usr/bin/apt-get',
  '--quiet',
  '-oDpkg::Use-Pty=0',
  '-oDPkg::Lock::Timeout=5',
  '-oAcquire::Retries=1',
  // Otherwise an unknown name with a dot or a plus is taken for a pattern, and installs all that match.
  '-oAPT::Cmd::Pattern-Only=true',
];
const DPKG = [...SUDO, '/usr/bin/dpkg', '--force-confdef', '--force-confold'];
const INSTALL = [...APT, 'install', '--no-install-recommends', '--allow-downgrades'];
// By default a dependency stays for as long as any package merely suggests it.
const REMOVE = [...APT, 'remove', '--auto-remove', '-oAPT::AutoRemove::SuggestsImportant=false'];
const UPGRADABLE = /^([^\s/]{1,256})\/\S* (\S{1,256}) \S+ \[upgradable from/gm;

/** Debian packages. The hooks of apt and dpkg record them, just as they do for the shell. */
export class SystemPackages implements Source {
  readonly #workshop: Workshop;

  constructor(workshop: Workshop) {
    this.#workshop = workshop;
  }

  async list(operation: Operation): Promise<InstalledPackage[]> {
    return (await this.#inventory(operation)).from('own');
  }

  async unrestored(operation: Operation): Promise<InstalledPackage[]> {
    return (await this.#inventory(operation)).from('unrestored');
  }

  async outdated(operation: Operation): Promise<OutdatedPackage[]> {
    const own = await this.list(operation);
    if (own.length === 0) return [];
    await this.#requireFreshLists(operation);
    const { signal } = operation;
    const { stdout } = await this.#workshop.run(['/usr/bin/apt', 'list', '--upgradable'], { signal });
    const newer = new Map([...stdout.matchAll(UPGRADABLE)].map(([, name, version]) => [name, version]));
    return own.flatMap((each) => {
      const latest = newer.get(each.name);
      return latest ? { ...each, latest } : [];
    });
  }

  async missing(specs: PackageSpec[], operation: Operation): Promise<PackageSpec[]> {
    const [inventory, provided] = await Promise.all([
      this.#inventory(operation),
      this.#workshop.ask(
        ['system_provides', ...specs.map(({ name }) => name)],
        z.array(z.boolean()),
        operation,
      ),
    ]);
    return specs.filter(({ name, pin }, index) => {
      const version = inventory.versionOf(name);
      if (pin) return version === undefined || !matchesPin(version, pin);
      return version === undefined && !provided[index];
    });
  }

  async install(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    // A package that was not restored may have come from a file that only Berth still has.
    const kept = await this.#workshop.ask(['kept_files'], z.array(z.string().max(1000)), operation);
    const offered = kept.map((file) => `--with-source=${file}`);
    const words = [...INSTALL, ...offered, '--', ...specs.map(({ name, pin }) => name + pin)];
    const before = await this.#inventory(operation);
    let ran = await this.#attempt(words, operation);
    if (mayBeStale(ran)) {
      const update = await this.#workshop.attempt([...APT, 'update'], operation);
      if (isOffline(update)) throw toolFailure(update);
      ran = await this.#attempt(words, operation);
    }
    if (ran.exitCode === 0) return (await this.#inventory(operation)).of(specs);
    await this.#removeNewlyBroken(before, operation);
    throw toolFailure(ran);
  }

  async update(specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    (await this.#inventory(operation)).requireInstalled(specs);
    await this.#requireFreshLists(operation);
    return this.install(specs, operation);
  }

  async remove(specs: PackageSpec[], operation: Operation): Promise<void> {
    const inventory = await this.#inventory(operation);
    inventory.requireRemovable(specs);
    const names = specs.map(({ name }) => name);
    const installed = names.filter((name) => inventory.originOf(name) !== 'unrestored');
    if (installed.length > 0) {
      const ran = await this.#attempt([...REMOVE, '--', ...installed], operation);
      if (ran.exitCode !== 0) throw toolFailure(ran);
    }
    const lost = names.filter((name) => !installed.includes(name));
    if (lost.length > 0) {
      await this.#workshop.run(
        [...SUDO, ...PYTHON, `${GUEST_TARGET}/apt_hook.py`, 'forget', ...lost],
        operation,
      );
    }
  }

  /** A package that is left half installed would make every later install fail too. */
  async #removeNewlyBroken(before: Inventory, { progress }: Operation): Promise<void> {
    const regardless = { signal: new AbortController().signal, progress };
    const names = (await this.#inventory(regardless))
      .from('broken')
      .flatMap(({ name }) => ((before.originOf(name) ?? 'unrestored') === 'unrestored' ? name : []));
    if (names.length === 0) return;
    await this.#workshop.attempt(
      [...DPKG, '--remove', '--force-remove-reinstreq', '--', ...names],
      regardless,
    );
  }

  /** First finishes an install that a crash or a timeout cut short, if apt asks for that. */
  async #attempt(words: string[], operation: Operation): Promise<Ran> {
    const ran = await this.#workshop.attempt(words, operation);
    if (!ran.lines.some((line) => line.startsWith('E: dpkg was interrupted'))) return ran;
    await this.#workshop.attempt([...DPKG, '--configure', '--pending'], operation);
    return this.#workshop.attempt(words, operation);
  }

  async #requireFreshLists(operation: Operation): Promise<void> {
    const update = await this.#workshop.attempt([...APT, 'update'], operation);
    if (isOffline(update) || causeOf(update).code === 'package_manager_busy') throw toolFailure(update);
  }

  #inventory(operation: Operation): Promise<Inventory> {
    return Inventory.take(this.#workshop, 'system', operation);
  }
}

/** As apt reads one: the exact version, or a star for any ending. */
function matchesPin(version: string, pin: string): boolean {
  return pin.endsWith('*') ? version.startsWith(pin.slice(1, -1)) : version === pin.slice(1);
}

/** The image's lists grow old, and name files that the archive has since dropped. */
function mayBeStale(ran: Ran): boolean {
  const { code } = causeOf(ran);
  const isLocal = ['build_failed', 'disk_full', 'package_manager_busy', 'source_unavailable'].includes(code);
  return ran.exitCode === 100 && !isLocal;
}

/** One dead source among several that answer is no reason to stop. */
function isOffline(update: Ran): boolean {
  return causeOf(update).code === 'source_unavailable' && !/^(Hit|Get):/m.test(update.stdout);
}
