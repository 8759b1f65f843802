import { expect, test } from 'vitest';
import { parseContainers, parseInfo } from '../../src/engine/inspect.ts';

const unavailable = expect.objectContaining({ code: 'engine_unavailable' });

test.each(['', 'null', '[{"Id":"a"}]', '[{'])('the unreadable answer %j never means "absent"', (answer) => {
  expect(() => parseContainers(answer)).toThrow(unavailable);
});

test('an info that only reports an error means that the engine is down', () => {
  expect(() => parseInfo('{"ServerVersion":"","ServerErrors":["Cannot connect"]}')).toThrow(unavailable);
});
