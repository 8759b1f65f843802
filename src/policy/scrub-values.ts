/** The first character, and the one after the last. */
export type Span = [start: number, end: number];

/** A longer form is looked for in pieces, so that a stream need remember only so much of its past. */
const PIECE = 256;
const SHORTEST_LINE = 16;
const BASE64_LINES = /.{1,76}/g;

interface State {
  /** The character that leads here. */
  code: number;
  /** Nearly all have just one next state, and a map for each would cost several times as much. */
  first: State | undefined;
  others: Map<number, State> | undefined;
  /** The state of the longest suffix. */
  fallback: State | undefined;
  /** The length of the longest value that ends here. */
  found: number;
}

/** Finds known values in one pass, however many there are and however alike (Aho-Corasick). */
export class ValueFinder {
  readonly #root = stateOf(0);
  readonly #begins = new Uint8Array(256);

  constructor(values: string[]) {
    for (const needle of new Set(values.flatMap(formsOf).flatMap(piecesOf))) this.#add(needle);
    const queue = [this.#root];
    for (const state of queue) {
      if (!state.first) continue;
      for (const child of state.others ? [state.first, ...state.others.values()] : [state.first]) {
        child.fallback = this.#step(state.fallback, child.code);
        child.found ||= child.fallback.found;
        queue.push(child);
      }
    }
  }

  find(text: string): Span[] {
    const spans: Span[] = [];
    let state = this.#root;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (state === this.#root && !this.#begins[code & 255]) continue;
      state = this.#step(state, code);
      if (state.found) spans.push([index + 1 - state.found, index + 1]);
    }
    return spans;
  }

  #add(needle: string): void {
    this.#begins[needle.charCodeAt(0) & 255] = 1;
    let state = this.#root;
    for (let index = 0; index < needle.length; index++) {
      const code = needle.charCodeAt(index);
      state = nextOf(state, code) ?? branch(state, code);
    }
    state.found = needle.length;
  }

  #step(from: State | undefined, code: number): State {
    for (let state = from; state; state = state.fallback) {
      const next = nextOf(state, code);
      if (next) return next;
    }
    return this.#root;
  }
}

function stateOf(code: number): State {
  return { code, first: undefined, others: undefined, fallback: undefined, found: 0 };
}

function nextOf({ first, others }: State, code: number): State | undefined {
  return first?.code === code ? first : others?.get(code);
}

function branch(state: State, code: number): State {
  const next = stateOf(code);
  if (state.first) state.others = (state.others ?? new Map()).set(code, next);
  else state.first = next;
  return next;
}

/** Each lies on one line, so a stream has to hold back no more than its last. */
function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const lines = (text: string): string[] => {
    const all = text.trim().split(/[\r\n]+/);
    if (all.length === 1) return text.trim() ? all : [];
    return all.map((line) => line.trim()).filter((line) => line.length >= 6 && !line.startsWith('-----'));
  };
  const escaped = encodeURIComponent(bytes.toString());
  const strictly = escaped.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const encoded = base64Forms(bytes);
  return [
    ...lines(value),
    // A live stream is searched as bytes.
    ...lines(bytes.toString('latin1')),
    JSON.stringify(bytes.toString()).slice(1, -1),
    escaped,
    strictly,
    strictly.replaceAll('%20', '+'),
    strictly.replace(/%../g, (code) => code.toLowerCase()),
    ...encoded,
    ...encoded.map((form) => form.replaceAll('+', '-').replaceAll('/', '_')),
    ...(encoded[0]?.match(BASE64_LINES) ?? []).filter((line) => line.length >= SHORTEST_LINE),
  ];
}

/** Inside a longer text, as in `user:token`, a value has one of three spellings, less the characters at its ends. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
}

function piecesOf(form: string): string[] {
  const count = Math.ceil(form.length / PIECE);
  const at = (index: number): number => Math.round((form.length * index) / count);
  return Array.from({ length: count }, (_, index) => form.slice(at(index), at(index + 1)));
}
