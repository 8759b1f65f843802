type Schema = Record<string, unknown>;

/** What providers and local model servers take. Some refuse a whole request over `$schema`, a `pattern` or a long `maxLength`. */
const PORTABLE = ['type', 'description', 'enum', 'default', 'required', 'minimum', 'maximum'];

/** A tool's JSON Schema as a model is shown it. The daemon still checks what is left out. */
export function forModels(schema: Schema): Schema {
  const { properties, items, additionalProperties: values, maximum } = schema;
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => PORTABLE.includes(keyword)));
  if (maximum === Number.MAX_SAFE_INTEGER) delete kept.maximum;
  if (isSchema(items)) kept.items = forModels(items);
  if (isSchema(values)) kept.additionalProperties = forModels(values);
  if (isSchema(properties)) {
    kept.properties = Object.fromEntries(
      Object.entries(properties).map(([name, each]) => [name, forModels(Object(each))]),
    );
  }
  return kept;
}

function isSchema(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null;
}
