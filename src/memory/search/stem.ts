import Sqlite from 'better-sqlite3';

let stemmer: Sqlite.Statement<[string], string> | undefined;

/** A folded word without its English ending, by the rules that the index uses. */
export function stem(word: string): string {
  // FTS5 does not show its stemmer to SQL. FTS3 does, and the two agree on words like these.
  if (!/^[a-z]{3,20}$/.test(word)) return word;
  stemmer ??= new Sqlite(':memory:')
    .exec('CREATE VIRTUAL TABLE stems USING fts3tokenize (porter)')
    .prepare<[string], string>('SELECT token FROM stems WHERE input = ?')
    .pluck();
  return stemmer.get(word) ?? word;
}
