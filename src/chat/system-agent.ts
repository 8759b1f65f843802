import { clip } from '../core/clip.ts';
import { BerthError, hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { fenced } from '../prompt/sections.ts';
import type { Asker, Question } from './models/asker.ts';
import type { Model } from './models/model.ts';
import type { Models } from './models/models.ts';
import { textOf } from './models/reply.ts';
import { BYTES_PER_TOKEN } from './tokens.ts';

interface Parts {
  asker: Asker;
  models: Models;
  instructions(): Promise<string>;
}

/** `model` is the conversation's, which serves unless an admin has set one aside for this. */
type Job = Pick<Question, 'userId' | 'signal' | 'onRetry'> & { model: Model };

const TITLE_SOURCE_CHARACTERS = 2000;
const SMALLEST_PIECE_BYTES = 1000;

/** The agent with no tools, which writes titles and summaries. */
export class SystemAgent {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Empty if the model gave none. */
  async title(opening: string, job: Job): Promise<string> {
    const task = `Task: title\n\n${fenced(clip(opening, TITLE_SOURCE_CHARACTERS))}`;
    const text = await this.#ask(this.#modelFor(job), task, job);
    const [line = ''] = text.split('\n');
    return clip(line.replace(/^(title:)?[\s"'*#“]+|(?<![\s"'*.”])[\s"'*.”]+$/gi, ''), LIMITS.titleCharacters);
  }

  /** A conversation cannot go on without one, so its own model steps in for one that fails. */
  summary(text: string, job: Job): Promise<string> {
    const first = this.#modelFor(job);
    return this.#fold(first, text, job).catch((error: unknown) => {
      if (first.id === job.model.id || job.signal.aborted) throw error;
      return this.#fold(job.model, text, job);
    });
  }

  /** In pieces, each folded into the summary so far, since the text is by now too long for one request. */
  async #fold(model: Model, text: string, job: Job): Promise<string> {
    const tokens = model.context_tokens;
    // An eighth of the smaller context, or a model that rambles would bring on the next summary at once.
    const most = Math.floor((Math.min(tokens, job.model.context_tokens) * BYTES_PER_TOKEN) / 8);
    let rest = Buffer.from(text);
    let size = Math.floor((tokens * BYTES_PER_TOKEN) / 2);
    let summary = '';
    while (rest.length > 0) {
      let end = Math.min(size, rest.length);
      while (((rest[end] ?? 0) & 0xc0) === 0x80) end--;
      const before = summary && `The summary so far:\n\n${fenced(summary)}\n\n`;
      try {
        const task = `Task: summary\n\n${before}The conversation:\n\n${fenced(rest.toString('utf8', 0, end))}`;
        summary = clip(await this.#ask(model, task, job), most);
        if (!summary) throw new BerthError('model_failed', 'The model gave an empty summary. Try again.');
        rest = rest.subarray(end);
      } catch (error) {
        // The model has less room than its settings say.
        size = end >> 1;
        if (!hasCode(error, 'context_overflow') || size < SMALLEST_PIECE_BYTES) throw error;
      }
    }
    return summary;
  }

  #modelFor({ model }: Job): Model {
    return this.#parts.models.defaultFor('system') ?? model;
  }

  async #ask(model: Model, task: string, job: Job): Promise<string> {
    const { parts } = await this.#parts.asker.ask(model, {
      ...job,
      prompt: [
        { role: 'system', content: await this.#parts.instructions() },
        { role: 'user', content: [{ type: 'text', text: task }] },
      ],
    });
    // Some servers leave a model's thoughts in its text.
    return textOf(parts)
      .replace(/^\s*<think>[\s\S]*?<\/think>/, '')
      .trim();
  }
}
