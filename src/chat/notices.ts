import type { BerthError } from '../core/errors.ts';
import type { NewEntry, NoticeMessage } from './messages.ts';

type Failure = Pick<BerthError, 'code' | 'message'> & Partial<Pick<BerthError, 'details'>>;

/** Without `wording`, the model is not told. */
export function notice(kind: NoticeMessage['kind'], text: string, wording?: string): NewEntry {
  return { role: 'notice', kind, text, wording: wording && `[${wording}]` };
}

export const STOPPED = notice('stopped', 'Stopped.', 'The user stopped you here.');

export const INTERRUPTED = notice(
  'interrupted',
  'Berth stopped while the assistant was working. Send a message to go on.',
  'Berth was restarted here, so you did not finish. Check how far you got before you go on.',
);

export const CUT_SHORT = {
  length: notice(
    'cut_short',
    'The reply reached the limit on its length.',
    'Your reply was cut at its length limit.',
  ),
  'content-filter': notice('cut_short', "The model's provider withheld the rest of this reply."),
  empty: notice('cut_short', 'The model gave an empty reply.'),
};

export function roundLimit(rounds: number): NewEntry {
  return notice(
    'round_limit',
    `The assistant has taken ${rounds} steps, and pauses here. Send a message to let it go on.`,
    `You were paused here after ${rounds} steps.`,
  );
}

export function failed({ code, message, details }: Failure): NewEntry {
  // What a provider will not take, such as a message that its filter flags, is in every later request too.
  const mayRecur = details?.reason === 'refused' && Number(details.status) < 500;
  const text = mayRecur ? `${message}. If that keeps happening here, /reset starts afresh.` : message;
  return { role: 'notice', kind: 'failed', text, error: code };
}
