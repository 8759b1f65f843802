import { access, constants, stat } from 'node:fs/promises';
import type { DataFolder } from '../core/data-folder.ts';
import { type Measured, measure } from '../files/host/disk-use.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { containerName } from '../runtime/spec.ts';
import { unlinkedBytes } from '../runtime/writers.ts';
import type { Bins } from './bins.ts';
import { noParts, type Part, type Parts, sum } from './ledger.ts';
import type { Holder } from './payers.ts';

interface Given {
  data: DataFolder;
  runtime: Runtime;
  bins: Bins;
}

/** Looks at what one user, folder or project takes of the disk. It starts nobody's container. */
export class Survey {
  readonly #given: Given;
  /** By user. A container's layer stays in one folder for as long as the container exists. */
  readonly #layers = new Map<string, string>();
  #layersAreClosed = false;

  constructor(given: Given) {
    this.#given = given;
  }

  /** `last` stands in for a part that cannot be measured now. */
  async take(holder: Holder, last: Parts, signal: AbortSignal): Promise<{ parts: Parts; complete: boolean }> {
    const { data, bins } = this.#given;
    const { id } = holder;
    const parts = noParts();
    let complete = true;
    const note = (part: Part, measured: Measured): void => {
      parts[part] += measured.bytes;
      complete &&= measured.complete;
    };
    for (const folder of bins.folders(holder)) note('trash', await this.#folder(folder, signal));
    if (holder.kind !== 'user') {
      if (!holder.linked) note('files', await this.#folder(data.spaceFiles(id), signal));
      return { parts, complete };
    }
    parts.database = sum(await Promise.all(['', '-wal'].map((end) => sizeOf(data.userDatabase(id) + end))));
    note('skills', await this.#folder(data.skills(id), signal));
    note('installs', await this.#folder(data.installs(id), signal));
    note(
      'container',
      await this.#container(id, signal).catch(() => ({ bytes: last.container, complete: false })),
    );
    note('files', await this.#folder(data.home(id), signal));
    return { parts, complete };
  }

  /** Otherwise a folder that is closed to the daemon, or very deep, would hide what it holds. */
  async #folder(path: string, signal: AbortSignal): Promise<Measured> {
    const own = await measure(path, signal);
    if (own.complete || signal.aborted) return own;
    if (!(await isReadable(path, constants.F_OK))) return { bytes: 0, complete: true };
    return this.#given.runtime.asRoot.measure(path).then(
      (bytes) => ({ bytes: Math.max(bytes, own.bytes), complete: true }),
      () => own,
    );
  }

  async #container(id: string, signal: AbortSignal): Promise<Measured> {
    const layer = await this.#layer(id, signal);
    return { ...layer, bytes: layer.bytes + (await unlinkedBytes(this.#given.runtime.computer(id))) };
  }

  /** From its folder where the daemon can read that, since the engine counts a sparse file at its full size. */
  async #layer(id: string, signal: AbortSignal): Promise<Measured> {
    const { engine, site } = this.#given.runtime.computer(id).host;
    const name = containerName(site, id);
    if (!this.#layersAreClosed) {
      const known = this.#layers.get(id);
      if (known && (await isReadable(known))) return this.#folder(known, signal);
      this.#layers.delete(id);
      const layer = await engine.layer(name, { withSize: false });
      if (!layer) return { bytes: 0, complete: true };
      if (layer.folder && (await isReadable(layer.folder))) {
        this.#layers.set(id, layer.folder);
        return this.#folder(layer.folder, signal);
      }
    }
    const layer = await engine.layer(name, { withSize: true });
    // A container that went meanwhile says nothing about the others.
    if (layer) this.#layersAreClosed = !layer.folder || !(await isReadable(layer.folder));
    return { bytes: layer?.bytes ?? 0, complete: true };
  }
}

function isReadable(path: string, mode = constants.R_OK | constants.X_OK): Promise<boolean> {
  return access(path, mode).then(
    () => true,
    () => false,
  );
}

function sizeOf(file: string): Promise<number> {
  return stat(file).then(
    ({ size }) => size,
    () => 0,
  );
}
