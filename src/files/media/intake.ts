import { LIMITS } from '../../core/limits.ts';

/** A file that a model is given as it is. */
export interface Media {
  kind: 'image' | 'pdf' | 'audio' | 'video';
  mime_type: string;
  /** Base64. */
  data: string;
  /** What it is taken to cost. */
  tokens: number;
  pages?: number;
}

export type Load = Record<'tokens' | 'pages' | 'bytes' | 'files', number>;

/** What the model behind a call takes. The calls of one round share it, so that together they fit too. */
export interface Intake {
  takes: readonly Media['kind'][];
  pageTokens: number;
  left: Load;
}

/** Providers scale a picture down until it costs about this much. */
export const IMAGE_TOKENS = 1600;

const UNITS = ['tokens', 'pages', 'bytes', 'files'] as const;

/** What one request may carry, whatever its tokens. */
export function requestLoad(pages: number): Load {
  return { tokens: Infinity, pages, bytes: LIMITS.requestMediaBytes, files: LIMITS.requestMediaFiles };
}

export function loadOf({ data, tokens, pages = 0 }: Media): Load {
  return { tokens, pages, bytes: Buffer.byteLength(data, 'base64'), files: 1 };
}

/** Why it does not fit, as a clause. Undefined if it does. */
export function excess(load: Partial<Load>, left: Load): string | undefined {
  const unit = UNITS.find((each) => (load[each] ?? 0) > left[each]);
  if (unit === 'files') return `you take at most ${LIMITS.requestMediaFiles} files in one step`;
  return unit && `it needs ${load[unit]} ${unit}, and you have room for ${left[unit]}`;
}

/** Takes it out of `left`, or else says why not. */
export function charge(load: Load, left: Load): string | undefined {
  const why = excess(load, left);
  if (!why) for (const unit of UNITS) left[unit] -= load[unit];
  return why;
}
