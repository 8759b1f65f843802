import PQueue from 'p-queue';
import { berth, refresh } from '../../api.ts';
import { createStore } from '../../store.ts';
import { send } from './send.ts';

export interface Job {
  path: string;
  /** None for an empty folder. */
  file?: File;
  replace: boolean;
}

/** What was chosen or dropped in one go. It goes on while other pages of the app are open. */
export interface Batch {
  id: number;
  count: number;
  bytes: number;
  sentCount: number;
  sentBytes: number;
  failures: { job: Job; error: Error }[];
  running: boolean;
  cancel(): void;
}

/** Half of the browser's six connections, so that the app still answers. */
const AT_ONCE = 3;
/** So many in a row have one cause, such as a full disk, which the rest would meet too. */
const MOST_FAILURES = 10;
const REDRAW_MS = 100;

export const batches = createStore<Batch[]>([]);
const queue = new PQueue({ concurrency: AT_ONCE });
let made = 0;

export function dismiss({ id }: Batch): void {
  batches.set(batches.get().filter((batch) => batch.id !== id));
}

/** Gives how many arrived. A batch with failures stays in `batches` until it is dismissed. */
export async function upload(jobs: Job[]): Promise<number> {
  const ending = new AbortController();
  const batch: Batch = {
    id: made++,
    count: jobs.length,
    bytes: jobs.reduce((sum, { file }) => sum + (file?.size ?? 0), 0),
    sentCount: 0,
    sentBytes: 0,
    failures: [],
    running: true,
    cancel: () => ending.abort(),
  };
  const show = (): void =>
    batches.set(batches.get().map((each) => (each.id === batch.id ? { ...batch } : each)));
  batches.set([...batches.get(), { ...batch }]);
  const redrawing = setInterval(show, REDRAW_MS);
  addEventListener('beforeunload', (event) => event.preventDefault(), { signal: ending.signal });

  const waiting = jobs.values();
  let inARow: Error[] = [];
  async function work(): Promise<void> {
    for (const job of waiting) {
      try {
        if (inARow.length >= MOST_FAILURES) throw inARow[0];
        await queue.add(() => run(job, batch, ending.signal), { signal: ending.signal });
        inARow = [];
      } catch (thrown) {
        if (ending.signal.aborted) return;
        const error = thrown instanceof Error ? thrown : new Error(String(thrown));
        inARow.push(error);
        batch.failures.push({ job, error });
      }
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  ending.abort();
  clearInterval(redrawing);
  batch.running = false;
  if (batch.failures.length > 0) show();
  else dismiss(batch);
  void refresh();
  return batch.sentCount;
}

async function run({ path, file, replace }: Job, batch: Batch, signal: AbortSignal): Promise<void> {
  let counted = 0;
  const onProgress = (bytes: number): void => {
    batch.sentBytes += bytes - counted;
    counted = bytes;
  };
  await (file ? send(path, file, { replace, signal, onProgress }) : berth.files.makeFolder(path));
  batch.sentCount++;
}
