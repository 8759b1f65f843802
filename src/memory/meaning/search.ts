import { setImmediate as nextTurn } from 'node:timers/promises';
import { type FoundNotes, type Source, search } from '../search/search.ts';
import { snippetOf } from '../search/snippet.ts';
import type { Scope } from '../stores.ts';
import type { Meaning } from './meaning.ts';
import type { Match } from './note-vectors.ts';
import { passagesOf } from './passages.ts';
import { blend, closest } from './vectors.ts';

interface Search {
  userId: string;
  query: string;
  limit: number;
  /** Asked again after each wait, in which access may end or a database be closed. */
  sources(): (Source & { scope: Scope })[];
  admit(path: string): boolean;
}

/** By words, and with an embeddings model by meaning too. */
export async function searchNotes(meaning: Meaning, request: Search): Promise<FoundNotes> {
  const { userId, query, limit, sources, admit } = request;
  const scopes = sources().map(({ scope }) => scope);
  const { probe, notice: failure } = scopes.length > 0 ? await meaning.probe(userId, query) : {};
  if (!probe) return { ...search(sources(), query, limit, admit), ...(failure && { notice: failure }) };

  const notice = (await Promise.all(scopes.map((scope) => meaning.indexNotes(probe, scope)))).find(Boolean);
  const matches = new Map<Scope, Match[]>();
  for (const scope of scopes) matches.set(scope, await nearest(request, scope, probe.vector));

  const near = sources().flatMap(({ scope, root, store }) =>
    (matches.get(scope) ?? [])
      .filter(({ id, path }) => store.entries.byId(id)?.path === path && admit(`${root}/${path}`))
      .map((match) => ({ ...match, root, store })),
  );
  const similar = closest(near, limit).map(({ id, root, path, part, store }) => ({
    path: `${root}/${path}`,
    snippet: snippetOf(passagesOf(store.entries.text(id))[part] ?? '', []),
  }));
  const { hits, partial } = search(sources(), query, limit, admit);
  return { hits: blend(hits, similar, limit).map(({ hit }) => hit), partial, ...(notice && { notice }) };
}

/** The best passage of each of the best notes. */
async function nearest({ sources, limit, admit }: Search, scope: Scope, query: Buffer): Promise<Match[]> {
  let best: Match[] = [];
  for (let after: number | undefined = 0; after !== undefined; await nextTurn()) {
    const source = sources().find((each) => each.scope === scope);
    if (!source) return [];
    const { matches, next } = source.store.vectors.scan(query, after, best[limit - 1]?.score ?? 0);
    const byNote = new Map<number, Match>();
    for (const match of [...best, ...matches].sort((a, b) => b.score - a.score)) {
      if (byNote.size === limit) break;
      if (!byNote.has(match.id) && admit(`${source.root}/${match.path}`)) byNote.set(match.id, match);
    }
    best = [...byNote.values()];
    after = next;
  }
  return best;
}
