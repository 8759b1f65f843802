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
  /** In bytes. */
  weigh(): Promise<number>;
  /** For good. */
  erase(): Promise<void>;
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

  async files(holder: Holder): Promise<Binned[]> {
    const backstage = this.#backstage(holder);
    const trash = Trash.at(holder.id, backstage, this.#options);
    return (await trash.ids()).map((id) => ({
      areaId: holder.id,
      deletedMs: Trash.deletedAt(id).getTime(),
      weigh: () => weigh(join(backstage, 'trash'), id),
      erase: () => trash.purge(id),
    }));
  }

  projects(userId: string): Binned[] {
    return this.deletedProjects(userId)
      .filter(({ id }) => !existsSync(this.#data.space(id)))
      .map(({ id, deleted_at }) => ({
        areaId: userId,
        deletedMs: Date.parse(deleted_at),
        weigh: () => weigh(this.#data.trash, `project-${id}`),
        erase: async () => {
          await eraseFromHost(this.#data.trash, `project-${id}`, this.#options);
          this.#db.prepare('DELETE FROM deleted_projects WHERE id = ?').run(id);
        },
      }));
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

async function weigh(folder: string, name: string): Promise<number> {
  return (await measure(folder, undefined, name)).bytes;
}
