import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listingOf } from '../../src/connectors/listing.ts';
import { portableSchema } from '../../src/connectors/schema.ts';
import { connectorOf } from '../../src/core/connector-names.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { TOOLS } from '../../src/tools/list.ts';

const same = (text: string) => text;
const list = (offered: unknown[]) => listingOf({ name: 'demo', tools: null }, offered, same);

test("no builtin tool's name could be a connector's", () => {
  expect(TOOLS.filter(({ name }) => connectorOf(name))).toEqual([]);
});

test('any names become valid and distinct, whatever their order', () => {
  const name = fc.oneof(fc.string({ unit: 'binary', minLength: 1 }), fc.stringMatching(/^a{0,70}[._]b$/));
  fc.assert(
    fc.property(fc.uniqueArray(name), (names) => {
      const offered = names.map((each) => ({ name: each }));
      const { tools } = list(offered);
      expect(new Set(tools.map((tool) => tool.name)).size).toBe(names.length);
      for (const tool of tools) expect(tool.name).toMatch(/^demo__[a-zA-Z0-9_-]{1,58}$/);
      expect(list(offered.toReversed()).tools).toEqual(tools);
    }),
  );
});

test('whatever a server sends becomes a valid schema', () => {
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('object', 'array', 'string', '#'));
  const { schema } = fc.letrec((tie) => {
    const child = fc.oneof({ maxDepth: 3 }, junk, tie('schema'));
    const plain = ['type', 'enum', 'const', 'required', 'minimum', 'description', 'default', '$ref'];
    const keywords = {
      ...Object.fromEntries(plain.map((keyword) => [keyword, junk])),
      properties: fc.dictionary(fc.string({ maxLength: 3 }), child, { maxKeys: 2 }),
      items: child,
      anyOf: fc.array(child, { maxLength: 2 }),
    };
    return { schema: fc.record(keywords, { requiredKeys: [] }) };
  });
  const ajv = new Ajv();
  fc.assert(
    fc.property(schema, (given) => {
      const made = portableSchema(given, same);
      fc.pre(made !== undefined);
      expect(made.type).toBe('object');
      expect(ajv.validateSchema(made), ajv.errorsText()).toBe(true);
    }),
  );
});

test('references, optional values and unions keep their meaning', () => {
  const given = {
    $defs: {
      Place: { type: 'object', properties: { city: { type: 'string', pattern: '^a' } }, required: ['city'] },
    },
    properties: {
      place: { anyOf: [{ $ref: '#/$defs/Place' }, { type: 'null' }], description: 'Where.' },
      id: { anyOf: [{ type: 'string' }, { type: 'integer' }] },
      tags: { type: ['array', 'null'] },
    },
    required: ['id'],
  };
  expect(portableSchema(given, same)).toEqual({
    type: 'object',
    properties: {
      place: {
        type: 'object',
        description: 'Where.',
        properties: { city: { type: 'string' } },
        required: ['city'],
      },
      id: { description: 'One of: {"type":"string"}, {"type":"integer"}' },
      tags: { type: 'array', items: {} },
    },
    required: ['id'],
  });
});

test('a tool that is too large or unusable is left out, and the rest stay', () => {
  const properties = (each) =>
    Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`p${index}`, each]));
  const { tools, left_out } = list([
    { name: 'endless', inputSchema: { properties: properties({ $ref: '#' }) } },
    { name: 'huge', inputSchema: { properties: properties({ description: 'x'.repeat(1000) }) } },
    { name: 'odd', inputSchema: { properties: { $top: {} }, required: ['$top'] } },
    { name: 'wordy', description: 'x'.repeat(100_000) },
    null,
  ]);
  expect(tools.map(({ name }) => name)).toEqual(['demo__endless', 'demo__wordy']);
  expect(tools[0].schema.properties.p0).toEqual({});
  expect(tools[1].description).toHaveLength(LIMITS.connectorDescriptionCharacters);
  expect(left_out).toHaveLength(3);
  expect(() => list(Array.from({ length: 101 }, (_, index) => ({ name: `t${index}` })))).toThrow('"tools"');
});
