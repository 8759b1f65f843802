import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { DataFolder } from '../../src/core/data-folder.ts';
import { NoteStore } from '../../src/memory/store.ts';
import { openDatabase } from '../../src/store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';
import { USER_MIGRATIONS } from '../../src/store/user-schema.ts';
import type { Berth } from '../../test/support/berth.ts';
import { expectText, send } from './callers.ts';
import { compare, type Row } from './measure.ts';
import { addPerson } from './people.ts';

const NOTES = 50_000;
const WORDS_PER_NOTE = 60;
const VOCABULARY = 30_000;

interface Note {
  path: string;
  text: string;
}

/** `rank` is how common a word is: 1 is the commonest. `bare` is the same question for FTS5 itself. */
const QUERIES = [
  { work: 'a rare word', ranks: [20_000], bare: ' AND ' },
  { work: 'a middling word', ranks: [500], bare: ' AND ' },
  { work: 'a common word', ranks: [20], bare: ' AND ' },
  { work: 'two words', ranks: [40, 300], bare: ' AND ' },
  { work: 'three words that no note has together', ranks: [400, 9000, 25_000], bare: ' OR ' },
];

export async function* memoryBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const person = await addPerson(berth);
  const notes = makeNotes();
  const data = new DataFolder(berth.dataDir);
  await fill(openDatabase(data.systemDatabase, SYSTEM_MIGRATIONS), notes.slice(0, NOTES / 2));
  await fill(openDatabase(data.userDatabase(person.member.id), USER_MIGRATIONS), notes.slice(NOTES / 2));

  const plain = plainIndex(join(berth.scratch, 'plain.db'), notes);
  const bareQuery = plain.prepare(
    "SELECT path, snippet(notes, 1, '', '', '…', 32) FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 10",
  );
  // Filling took long enough for the daemon to close the idle connection, which has to be noticed first.
  await new Promise((resolve) => setTimeout(resolve, 100));
  try {
    for (const { work, ranks, bare } of QUERIES) {
      const words = ranks.map(word);
      const match = words.join(bare);
      const sides = {
        berth: () => person.post('/v1/tools/memory_search', { query: words.join(' ') }, '"snippet"'),
        async baseline() {
          if (bareQuery.all(match).length === 0) throw new Error(`The bare query found no ${match}.`);
          await expectText(send(`${berth.url}/healthz`, person.key, 'GET'), 'ok');
        },
      };
      const matching = plain.prepare('SELECT count(*) FROM notes WHERE notes MATCH ?').pluck().get(match);
      yield {
        work: `memory search, ${work}`,
        baseline: 'bare FTS5 and an empty request',
        target: { within: 2 },
        note: `${matching} of ${NOTES} notes match`,
        ...(await compare(sides, { rounds: Number(matching) > 5000 ? 100 : 2000 })),
      };
    }
  } finally {
    plain.close();
  }
}

/** The same notes on every run, with words as unevenly common as a language's (Zipf's law). */
function makeNotes(): Note[] {
  let state = 7420;
  const pick = (): string => {
    state = (state * 48271) % 0x7fffffff;
    return word(Math.floor(VOCABULARY ** (state / 0x7fffffff)));
  };
  return Array.from({ length: NOTES }, (_, index) => ({
    path: `topic${index % 100}/note${index}.md`,
    text: Array.from({ length: WORDS_PER_NOTE }, pick).join(' '),
  }));
}

/** Three syllables. The rank is scrambled, so that common words do not all begin alike. */
function word(rank: number): string {
  const code = (rank * 104_729) % 70 ** 3;
  return [1, 70, 4900]
    .map((unit) => Math.floor(code / unit) % 70)
    .map((syllable) => `${'bdfgklmnprstvz'[syllable % 14]}${'aeiou'[syllable % 5]}`)
    .join('');
}

/** Straight into the database: through the API, each note would wait for the disk. */
async function fill(db: Sqlite.Database, notes: Note[]): Promise<void> {
  const store = new NoteStore(db);
  const cause = { author_id: 'bench', author_name: 'bench', batch: 'bench', undoes: null };
  store.atomically(() => {
    for (const { path, text } of notes) store.write(cause, path, text);
  });
  await store.catchUp();
  db.close();
}

function plainIndex(file: string, notes: Note[]): Sqlite.Database {
  const db = new Sqlite(file);
  db.pragma('journal_mode = WAL');
  db.exec("CREATE VIRTUAL TABLE notes USING fts5 (path, text, tokenize = 'porter unicode61')");
  const insert = db.prepare('INSERT INTO notes VALUES (@path, @text)');
  db.transaction(() => {
    for (const note of notes) insert.run(note);
  })();
  return db;
}
