import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';
import { measure } from '../files/host/disk-use.ts';
import { eraseFromHost, Trash, type TrashOptions } from '../files/trash.ts';
import type { Database } from '../store/database.ts';
import type { Holder } from './payers.ts';

export interface Binned {
  /** Whose trash it counts as. */
  areaId: string;
  deletedMs: number;
  /** Erases it for good, and gives the bytes that it took. */
  erase(): Promise<number>;
}

/** All that counts as an area's trash: what the file tools deleted there, and the projects that a user deleted. */
export class Bins {
  readonly #db: Database;
  readonly #data: DataFolder;
  readonly #options: TrashOptions;

  constructor(db: Database, data: DataFolder, options: TrashOptions) {
    this.#db = db;
    this.#data = data;
    this.#options = options;
  }

  folders(holder: Holder): string[] {
    // A project moves to the box's trash a moment after it is deleted.
    const projects = this.deletedProjects(holder.id).map(({ id }) =>
      existsSync(this.#data.space(id)) ? this.#data.space(id) : join(this.#data.trash, `project-${id}`),
    );
    return [join(this.#backstage(holder), 'trash'), ...projects];
  }

  async items(holder: Holder): Promise<Binned[]> {
    const { id: areaId } = holder;
    const backstage = this.#backstage(holder);
    const area = {
      kind: 'mount',
      id: areaId,
      at: '/',
      source: backstage,
      backstage,
      writable: true,
    } as const;
    const trash = new Trash(area, this.#options);
    const files = (await trash.ids()).map((id) => ({
      areaId,
      deletedMs: Trash.deletedAt(id).getTime(),
      erase: () => weighed(join(backstage, 'trash'), id, () => trash.purge(id)),
    }));
    const projects = this.deletedProjects(areaId)
      .filter(({ id }) => !existsSync(this.#data.space(id)))
      .map(({ id, deleted_at }) => ({
        areaId,
        deletedMs: Date.parse(deleted_at),
        erase: () =>
          weighed(this.#data.trash, `project-${id}`, async () => {
            await eraseFromHost(this.#data.trash, `project-${id}`, this.#options);
            this.#db.prepare('DELETE FROM deleted_projects WHERE id = ?').run(id);
          }),
      }));
    return [...files, ...projects];
  }

  deletedProjects(userId: string): { id: string; deleted_at: string }[] {
    return this.#db
      .prepare<[string], { id: string; deleted_at: string }>(
        'SELECT id, deleted_at FROM deleted_projects WHERE owner_id = ?',
      )
      .all(userId);
  }

  #backstage({ id, kind }: Holder): string {
    return kind === 'user' ? this.#data.user(id) : this.#data.space(id);
  }
}

async function weighed(folder: string, name: string, erase: () => Promise<void>): Promise<number> {
  const { bytes } = await measure(folder, undefined, name);
  await erase();
  return bytes;
}
