import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/**
 * Refuses JSON that is costly for its size, before it is parsed. A body of nothing but `{},` takes fifty times its
 * size in memory, and a deep one overflows the stack of whatever walks it.
 */
export function checkShape(json: Buffer): void {
  let values = 0;
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth--;
    } else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (byte !== COMMA && ++depth > LIMITS.jsonDepth)
        throw refusal(`is over ${LIMITS.jsonDepth} levels deep`);
      if (++values > LIMITS.jsonValues) throw refusal(`holds over ${LIMITS.jsonValues} values`);
    }
  }
}

function refusal(fault: string): BerthError {
  return new BerthError('too_large', `The body ${fault}. Send such data as a file.`);
}
