import type { Channel } from './channel/channel.ts';
import { type ListedProcess, listingSchema, type Report, reportSchema } from './reports.ts';

/** The results of finished background commands, kept when Berth replaces the idle container that had them. */
export class SavedResults {
  #saved = new Map<string, { listed: ListedProcess; report: Report }>();

  async collect(channel: Channel): Promise<void> {
    const { processes } = listingSchema.parse(await channel.call({ op: 'list' }));
    if (processes.length > 0) this.#saved = new Map();
    for (const listed of processes) {
      const report = await channel.call({ op: 'wait', id: listed.process_id, timeout: 0 });
      this.#saved.set(listed.process_id, { listed, report: reportSchema.parse(report) });
    }
  }

  list(): ListedProcess[] {
    return [...this.#saved.values()].map(({ listed }) => listed);
  }

  /** As from the guest, output is given once. */
  take(id: string): Report | undefined {
    const saved = this.#saved.get(id);
    if (!saved) return undefined;
    const { report } = saved;
    saved.report = { ...report, stdout: { head: '' }, stderr: { head: '' }, runaways: [], restore: null };
    return report;
  }
}
