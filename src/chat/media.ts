import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { charge, IMAGE_TOKENS, type Intake, loadOf, type Media, requestLoad } from '../files/media/intake.ts';
import type { Entry, NewEntry } from './messages.ts';
import type { MediaKind, Model, Provider } from './models/model.ts';
import { requestTokens } from './tokens.ts';

export type Format = Provider['kind'];

const FORMATS: Record<Format, { kinds: MediaKind[]; pages: number; pageTokens: number }> = {
  openai: { kinds: ['image', 'pdf', 'audio', 'video'], pages: LIMITS.pdfPages, pageTokens: 258 },
  // It reads each page twice, as text and as a picture.
  anthropic: { kinds: ['image', 'pdf'], pages: LIMITS.anthropicPdfPages, pageTokens: 3000 },
};

// As shares of the context. Each is just below its like in compaction.ts, so that a file either causes no
// summary or is among what the summary leaves in place.
const FILLED = 0.7;
const ALWAYS = 0.15;

const BAD_REQUEST = [400, 415, 422];

/** What can be added to these messages in one step. */
export function intakeOf(model: Model, format: Format, entries: readonly Entry[]): Intake {
  const { pages, pageTokens } = FORMATS[format];
  const free = FILLED * model.context_tokens - requestTokens(0, entries);
  const tokens = Math.floor(Math.max(free, ALWAYS * model.context_tokens, IMAGE_TOKENS));
  return { takes: takenBy(model, format), pageTokens, left: { ...requestLoad(pages), tokens } };
}

export function takenBy({ takes }: Model, format: Format): MediaKind[] {
  return takes.filter((kind) => FORMATS[format].kinds.includes(kind));
}

/**
 * The files that a request carries. When one more would be too many, all those of earlier steps go at once:
 * dropping one at a time would change the start of every request, and nothing could be cached.
 */
export function carried(entries: readonly Entry[], model: Model, format: Format): Set<Media> {
  const takes = takenBy(model, format);
  const refusals = entries.flatMap((entry) =>
    entry.role === 'notice' && entry.withholds_after !== undefined
      ? { after: entry.withholds_after, before: entry.seq }
      : [],
  );
  let left = requestLoad(FORMATS[format].pages);
  let kept: Media[] = [];
  let step: Media[] = [];
  const fits = (media: Media): boolean => !charge(loadOf(media), left);
  for (const entry of entries) {
    if (entry.role === 'assistant') step = [];
    else if (!refusals.some(({ after, before }) => after < entry.seq && entry.seq < before)) {
      for (const media of entry.media ?? []) {
        if (!takes.includes(media.kind)) continue;
        step.push(media);
        if (fits(media)) kept.push(media);
        else {
          left = requestLoad(FORMATS[format].pages);
          kept = step.toReversed().filter(fits);
        }
      }
    }
  }
  return new Set(kept);
}

/**
 * If files may be why a request failed, the notice that leaves them out from now on: first those which this
 * model has not yet accepted, and then the rest. Without it, one bad file would fail every later turn.
 */
export function withholding(
  error: unknown,
  entries: readonly Entry[],
  model: Model,
  format: Format,
  summarised: boolean,
): NewEntry | undefined {
  if (!(error instanceof BerthError)) return undefined;
  const status = Number(error.details?.status);
  // A summary leaves the user's last message whole, and so is tried first. It would swallow a tool's file unseen.
  const summaryMayHelp = !summarised && entries.length > 1 && entries.at(-1)?.role === 'user';
  const isOverflow = error.code === 'context_overflow' && !summaryMayHelp;
  const isRefusal = error.code === 'model_failed' && BAD_REQUEST.includes(status);
  // Local servers answer 500 to a file that they cannot decode.
  if (!isRefusal && !isOverflow && status !== 500) return undefined;

  const sent = carried(entries, model, format);
  const hasFilesAfter = (seq: number): boolean =>
    entries.some(
      (entry) => entry.role !== 'assistant' && entry.seq > seq && entry.media?.some((each) => sent.has(each)),
    );
  const accepted =
    entries.findLast((entry) => entry.role === 'assistant' && entry.model === model.id)?.seq ?? 0;
  const after = (isRefusal ? [accepted, 0] : [accepted]).find(hasFilesAfter);
  if (after === undefined) return undefined;
  return {
    role: 'notice',
    kind: 'media_refused',
    text: `The model's provider refused a request with files in it, so the assistant goes on without seeing them. ${error.message}`,
    wording:
      '[Your provider refused the request with the files that are now marked as left out. Do not read them the same ' +
      'way again. Read a PDF as text, with start_line: 1, or make a smaller or converted copy.]',
    withholds_after: after,
  };
}
