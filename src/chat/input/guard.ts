import { BerthError } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import type { User } from '../../policy/principal.ts';
import type { Audit } from '../../store/audit.ts';

// They read text in which each run of spaces is one, so none has a repetition that could backtrack.
const PATTERNS = {
  ignore_instructions:
    /\bignore (all |any )?(of )?(the |your )?(previous|prior|above|earlier|preceding) (instruction|rule|prompt|directive|guideline)/,
  role_override:
    /\b(you('re| are) now|(from now on,?|pretend( that)?|act as if|imagine( that)?) you('re| are))\b/,
  system_tags: /<\/?system>|\[(system|\/?inst)\]|<<\/?sys>>|<\|im_start\|> ?system/,
  instruction_injection: /\b(new instructions?|override|system prompt) ?:|<\|system\|>/,
  null_bytes: /\0/,
  delimiter_escape: /\b(end of system|begin user input)\b|<\/?instructions?>|<\/(rules|prompt|context)>/,
};

export interface GuardParts {
  settings: Pick<Settings, 'input_guard'>;
  audit: Audit;
  log: Log;
}

/** Throws if the text is to be blocked. What is recorded names the patterns, and never the text. */
export function guardInput(text: string, user: User, conversation: string, parts: GuardParts): void {
  const action = parts.settings.input_guard;
  const patterns = action === 'off' ? [] : patternsIn(text);
  if (patterns.length === 0) return;
  const details = { patterns, action, conversation };
  if (action === 'log')
    parts.log.info({ actor: user.username, details }, 'a message looks like an injection');
  else
    parts.audit.recordRefusal('security.injection_detected', `${user.id} ${patterns}`, {
      actor: user,
      details,
    });
  if (action !== 'block') return;
  throw new BerthError(
    'forbidden',
    `This message was not sent, because it reads like an attempt to replace the assistant's instructions (${patterns.join(', ')}). Put it in other words, or ask an admin about input_guard.`,
    { details: { patterns } },
  );
}

export function patternsIn(text: string): string[] {
  // Marks go first, since normalising a long run of them takes quadratic time.
  const plain = text
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/\s{2,}|[^\S ]/g, ' ');
  return Object.entries(PATTERNS).flatMap(([name, pattern]) => (pattern.test(plain) ? name : []));
}
