import { clip } from '../core/clip.ts';
import { LIMITS } from '../core/limits.ts';
import { forModels } from '../core/model-schema.ts';

type Schema = Record<string, unknown>;

const TYPES: unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean'];
/** What Anthropic's API takes as the name of an argument. */
const ARGUMENT_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;
const DEEPEST = 8;
const MOST_CHOICES = 200;
// References can multiply a small schema, so the work is bounded too. What lies past it is shown as any value.
const MOST_NODES = 500;
const MOST_CHARACTERS = 16 * LIMITS.connectorSchemaBytes;

/**
 * A server's schema as a model is shown it. One malformed keyword makes a provider refuse the whole request, so
 * each is checked. Undefined if the tool could not be called with what is left. `clean` is for every text.
 */
export function portableSchema(root: Schema, clean: (text: string) => string): Schema | undefined {
  let nodes = 0;
  let characters = 0;

  /** Follows references, adding them to `trail`, and sees through a choice between one thing and null. */
  function resolve(given: unknown, trail: string[]): Schema {
    if (++nodes > MOST_NODES || characters > MOST_CHARACTERS) return {};
    characters += JSON.stringify(given)?.length ?? 0;
    const { $ref, allOf, anyOf, oneOf, ...own } = objectOf(given);
    if (typeof $ref === 'string') {
      const target = objectOf(pointedAt(root, $ref));
      if (trail.includes($ref)) return { type: target.type, ...own };
      trail.push($ref);
      return { ...resolve(target, trail), ...own };
    }
    const choices = listOf(anyOf ?? oneOf).filter((choice) => objectOf(choice).type !== 'null');
    const parts = [...listOf(allOf), ...(choices.length === 1 ? choices : [])];
    const all = [...parts.slice(0, MOST_CHOICES).map((part) => resolve(part, trail)), own];
    return {
      ...Object.fromEntries(all.flatMap((part) => Object.entries(part))),
      ...(choices.length > 1 && { anyOf: choices.slice(0, MOST_CHOICES) }),
      properties: Object.fromEntries(all.flatMap(({ properties }) => Object.entries(objectOf(properties)))),
      required: all.flatMap(({ required }) => listOf(required)),
    };
  }

  function convert(schema: Schema, trail: string[], depth: number): Schema {
    const deeper = (child: unknown): Schema => {
      const own = [...trail];
      return depth < DEEPEST && nodes < MOST_NODES ? convert(resolve(child, own), own, depth + 1) : {};
    };
    const named = Object.entries(objectOf(schema.properties)).filter(
      ([name]) => name !== '__proto__' && (depth > 0 ? name.length <= 128 : ARGUMENT_NAME.test(name)),
    );
    const types = [schema.type].flat().filter((type) => TYPES.includes(type));
    const type = depth === 0 || named.length > 0 ? 'object' : types.length === 1 && types[0];
    const kept: Schema = type ? { type } : {};

    // Not every provider takes a union, so it is told in words.
    const union = listOf(schema.anyOf).map((choice) => JSON.stringify(deeper(choice)));
    const words = [
      typeof schema.description === 'string' && schema.description,
      union.length > 0 && `One of: ${union.join(', ')}`,
    ].filter(Boolean);
    if (words.length > 0)
      kept.description = clip(clean(words.join(' ')), LIMITS.connectorDescriptionCharacters);

    // OpenAI's API refuses an array without them.
    if (type === 'array') return { ...kept, items: deeper(schema.items) };
    if (type !== 'object') return { ...kept, ...valuesOf(schema, clean) };
    const required = new Set(listOf(schema.required));
    const present = named.map(([name]) => name).filter((name) => required.has(name));
    const open = Object.keys(objectOf(schema.additionalProperties)).length > 0;
    return {
      ...kept,
      properties: Object.fromEntries(named.map(([name, child]) => [name, deeper(child)])),
      ...(present.length > 0 && { required: present }),
      ...(open && { additionalProperties: deeper(schema.additionalProperties) }),
    };
  }

  const trail = ['#'];
  const top = resolve(root, trail);
  if (listOf(top.required).some((name) => typeof name === 'string' && !ARGUMENT_NAME.test(name)))
    return undefined;
  return forModels(convert(top, trail, 0));
}

/** A value that cleaning would change is no longer one that the server takes, so it is dropped. */
function valuesOf(schema: Schema, clean: (text: string) => string): Schema {
  const isScalar = (value: unknown): boolean => ['string', 'number', 'boolean'].includes(typeof value);
  const areClean = (values: unknown[]): boolean => clean(values.join(' ')) === values.join(' ');
  const kept: Schema = {};
  const choices = [...new Set('const' in schema ? [schema.const] : listOf(schema.enum))].filter(isScalar);
  if (choices.length > 0 && choices.length <= MOST_CHOICES && areClean(choices)) kept.enum = choices;
  if (isScalar(schema.default) && areClean([schema.default])) kept.default = schema.default;
  for (const bound of ['minimum', 'maximum']) if (Number.isFinite(schema[bound])) kept[bound] = schema[bound];
  return kept;
}

function pointedAt(root: unknown, pointer: string): unknown {
  const [start, ...steps] = pointer.split('/', 32);
  if (start !== '#') return undefined;
  return steps.reduce<unknown>((place, step) => {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    return Object.hasOwn(Object(place), key) ? Object(place)[key] : undefined;
  }, root);
}

function objectOf(value: unknown): Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Schema) : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
