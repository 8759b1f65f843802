import type { Progress } from '../snapshots/job.ts';
import type { EventStream } from './events.ts';

export type Progressing<Result> = ({ type: 'progress' } & Progress) | ({ type: 'done' } & Result);

/** Answers with a line for each report of long work, and its result as the last. */
export async function withProgress<Result extends object>(
  events: EventStream<Progressing<Result>>,
  work: (report: (progress: Progress) => void) => Promise<Result>,
): Promise<undefined> {
  const result = await work((progress) => events.offer({ type: 'progress', ...progress }));
  return events.end({ type: 'done', ...result });
}
