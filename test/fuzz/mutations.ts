import fc from 'fast-check';

/** What any parser tends to trip on. */
const AWKWARD = [
  ...' \t\n\r\0\\/.,:;=@#%*-_"\'`$&|<>()[]{}~+!?',
  ...['\r\n', '\u00a0', '\u2028', '\ufeff', '\u0301', '\ud800', 'é', 'İ', 'ß', '\u212a', '字', '😀'],
  ...['0', '00', '-1', '1e9', '0x1', '9'.repeat(400), '%00', '%2e', '..', '__proto__', 'constructor'],
];

/** A good example after up to four small accidents, some of which bring in words of its own grammar. */
export function mutationsOf(examples: string[], words: string[]): fc.Arbitrary<string> {
  const change = fc.record({
    kind: fc.constantFrom('insert', 'replace', 'remove', 'repeat', 'shout'),
    token: fc.nat(999),
    span: fc.integer({ min: 1, max: 3 }),
    word: fc.oneof(
      fc.constantFrom(...words),
      fc.constantFrom(...examples.flatMap(tokensOf)),
      fc.constantFrom(...AWKWARD),
    ),
  });
  return fc
    .tuple(fc.constantFrom(...examples), fc.array(change, { maxLength: 4 }))
    .map(([example, changes]) => {
      const tokens = tokensOf(example);
      for (const { kind, token, span, word } of changes) {
        const at = token % (tokens.length + 1);
        const there = tokens.slice(at, at + span).join('');
        if (kind === 'insert') tokens.splice(at, 0, word);
        else if (kind === 'replace') tokens.splice(at, 1, word);
        else if (kind === 'remove') tokens.splice(at, span);
        else tokens.splice(at, span, kind === 'repeat' ? there.repeat(2 + (token % 7)) : there.toUpperCase());
      }
      return tokens.join('');
    });
}

export function tokensOf(text: string): string[] {
  return text.match(/[a-z]+|\d+|./gis) ?? [];
}
