import { measure } from '../../core/measurements.ts';
import { timestamp } from '../../core/time.ts';
import type { Database } from '../../store/database.ts';

export interface TokenUsage {
  /** With the cached ones. */
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
}

export interface UsageRow extends TokenUsage {
  user: string;
  model: string;
  requests: number;
}

/** Tokens as the providers report them, by user, day (UTC) and model. */
export class UsageLedger {
  readonly #db: Database;
  readonly #add;

  constructor(db: Database) {
    this.#db = db;
    // From users, since one may be deleted while their model answers.
    this.#add = db.prepare(
      `INSERT INTO token_usage
       SELECT id, @day, @model, 1, @input_tokens, @cached_tokens, @output_tokens FROM users WHERE id = @userId
       ON CONFLICT DO UPDATE SET requests = requests + 1, input_tokens = input_tokens + @input_tokens,
         cached_tokens = cached_tokens + @cached_tokens, output_tokens = output_tokens + @output_tokens`,
    );
  }

  add(userId: string, model: string, usage: TokenUsage): void {
    const { input_tokens, cached_tokens: cached, output_tokens: output } = usage;
    measure({ of: 'tokens', input: input_tokens - cached, cached, output });
    this.#add.run({ userId, model, day: timestamp().slice(0, 10), ...usage });
  }

  /** With no user, everybody's. `since` is a day. */
  totals(since: string, userId?: string): UsageRow[] {
    return this.#db
      .prepare<[object], UsageRow>(
        `SELECT username AS user, model, sum(requests) AS requests, sum(input_tokens) AS input_tokens,
           sum(cached_tokens) AS cached_tokens, sum(output_tokens) AS output_tokens
         FROM token_usage JOIN users ON id = user_id
         WHERE day >= @since AND (@userId IS NULL OR user_id = @userId)
         GROUP BY user_id, model ORDER BY username, model`,
      )
      .all({ since, userId: userId ?? null });
  }
}
