import { expect, test } from 'vitest';
import { z } from 'zod';
import { forModels } from '../../src/core/model-schema.ts';
import { TOOLS } from '../../src/tools/list.ts';

test.each(TOOLS)(
  'a model sees each argument of $name with its type and words, and no risky keyword',
  ({ input }) => {
    const whole = z.toJSONSchema(input, { io: 'input' });
    const shown = forModels(whole);
    expect(shown.required).toEqual(whole.required);
    for (const [name, { type, description }] of Object.entries(whole.properties)) {
      expect(shown.properties[name].type, name).toBeTypeOf('string');
      expect([shown.properties[name].type, shown.properties[name].description]).toEqual([type, description]);
    }
    expect(JSON.stringify(shown)).not.toMatch(
      /\$schema|propertyNames|"pattern":"|maxLength|exclusiveM|\d{16}/,
    );
  },
);
