import { EventEmitter } from 'node:events';
import type { DataFolder } from '../core/data-folder.ts';
import { zoneOfHost } from '../core/zones.ts';
import { writeZoneFolder } from '../files/zone-folder.ts';
import type { Database } from '../store/database.ts';
import type { Meta } from '../store/meta.ts';

export interface TimeZoneChoice {
  /** The one in use. */
  time_zone: string;
  /** False while it is the box's. */
  chosen: boolean;
  box_time_zone: string;
}

interface Parts {
  db: Database;
  data: DataFolder;
  meta: Meta;
  /** Default: the host's. */
  boxZone: string | undefined;
}

/** Each member's time zone. */
export class TimeZones extends EventEmitter<{ changed: [userId: string] }> {
  readonly #parts: Parts;
  readonly #box: string;
  readonly #chosen;

  constructor(parts: Parts) {
    super();
    this.#parts = parts;
    this.#box = parts.boxZone ?? zoneOfHost();
    this.#chosen = parts.db
      .prepare<[string], string | null>('SELECT time_zone FROM users WHERE id = ?')
      .pluck();
  }

  of(userId: string): string {
    return this.#chosen.get(userId) ?? this.#box;
  }

  choiceOf(userId: string): TimeZoneChoice {
    const chosen = this.#chosen.get(userId);
    return { time_zone: chosen ?? this.#box, chosen: Boolean(chosen), box_time_zone: this.#box };
  }

  /** Null goes back to the box's. */
  set(userId: string, zone: string | null): TimeZoneChoice {
    const { db, data } = this.#parts;
    db.transaction(() => {
      db.prepare('UPDATE users SET time_zone = ? WHERE id = ?').run(zone, userId);
      writeZoneFolder(data.zone(userId), this.of(userId));
    })();
    this.emit('changed', userId);
    return this.choiceOf(userId);
  }

  /** For a start. It does nothing for any user unless the box's zone is another than at the last one. */
  followBox(onChange: () => void): void {
    const { db, data, meta } = this.#parts;
    const before = meta.get('time_zone');
    if (before === this.#box) return;
    const followers = db.prepare<[], string>('SELECT id FROM users WHERE time_zone IS NULL').pluck();
    for (const id of before === undefined ? [] : followers.all()) writeZoneFolder(data.zone(id), this.#box);
    onChange();
    meta.set('time_zone', this.#box);
  }
}
