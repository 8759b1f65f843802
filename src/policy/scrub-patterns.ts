import type { Span } from './scrub-values.ts';

// Only the last repeat of a pattern may be unbounded, so that none takes more than linear time.
// Where a pattern has a group, that is the end of the match and is all that is hidden.

export const KEY_SHAPES = anyOf(
  /(?<![A-Za-z0-9])sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,})/,
  /gh[pousr]_[A-Za-z0-9]{36,}/,
  /github_pat_\w{22,}/,
  /glpat-[\w-]{20,}/,
  /xox[abprs]-\d[\w-]{20,}/,
  /(?<![A-Za-z0-9+/])A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9+/])/,
  /(?<![\w+/-])AIza[\w-]{35}(?![\w+/-])/,
);

/** How those begin. */
export const KEY_START = /(?:^|[^A-Za-z0-9])(?:sk-|gh[pousr]_|github_pat|glpat-|xox[abprs]-|A[KS]IA|AIza)/;

export const BROAD_PATTERNS = [
  // With a letter in it, or a large number would be hidden too.
  /(?<![0-9a-f])(?=\d*[a-f])[0-9a-f]{64,}/gi,
  // Not a call, as in `secret = random.randint(1, 100)`.
  /(?:api[_-]?key|token|secret|passw(?:or)?d)["']?[ \t]{0,8}[:=][ \t]{0,8}(?:["']|(?<![ \t])|(?![a-z_.]{1,64}\())([^\s"']{8,})/gi,
  /(?:bearer|authorization["']?[ \t]{0,8}[:=][ \t]{0,8}["']?(?:basic|bearer|token)?)[ \t]{0,8}([\w+/=.~-]{8,})/gi,
  /(?:postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?):\/\/([^\s"']+)/gi,
  /(?:(?:KEY|SECRET|CREDENTIAL|PRIVATE)[A-Z_]{0,40}|DSN|DATABASE_URL|REDIS_URL|MONGO_URI)=["']?([^\s"']{8,})/g,
  /VIRTUAL_[A-Z_]{1,40}=["']?([^\s"']{4,})/g,
];

/** Whole addresses only: 10.0.0.1 is not in 10.0.0.12. */
export function addressPattern(addresses: string[]): RegExp | undefined {
  if (addresses.length === 0) return undefined;
  const any = addresses.map((address) => address.replace(/\W/g, '\\$&')).join('|');
  return new RegExp(`(?<![a-z0-9])(?:${any})(?![a-z0-9]|\\.[a-z0-9])`, 'gi');
}

export function spansOf(pattern: RegExp, text: string): Span[] {
  const spans: Span[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    spans.push([pattern.lastIndex - (match[1] ?? match[0]).length, pattern.lastIndex]);
  }
  return spans;
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'g');
}
