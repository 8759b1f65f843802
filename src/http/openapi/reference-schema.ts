import { html } from 'hono/html';
import type { Schema } from './replies.ts';

export type Markup = ReturnType<typeof html>;

/** One row of a list of fields, with its own fields below it. */
export function field(name: string, schema: Schema, remark: string): Markup {
  const remarks = [remark, schema.default !== undefined && `default ${JSON.stringify(schema.default)}`];
  return html`<li>
    <code><b>${name}</b></code> ${typeOf(schema)} <i>${remarks.filter(Boolean).join(', ')}</i>
    ${prose(schema.description)}${fieldsOf(schema)}
  </li>`;
}

/** A named type has none here: `typeOf` links to it. */
export function fieldsOf(schema: Schema): Markup | undefined {
  const inner = [schema.items, schema.additionalProperties, ...optionsOf(schema)].filter(isSchema);
  const nested = inner.flatMap((one) => fieldsOf(one) ?? []);
  const rows = Object.entries(schema.properties ?? {}).map(([name, value]) =>
    field(name, isSchema(value) ? value : {}, schema.required?.includes(name) ? '' : 'optional'),
  );
  if (rows.length > 0) return html`<ul class="fields">${rows}</ul>`;
  return nested.length > 0 ? between(nested, html`<p class="quiet">or</p>`) : undefined;
}

export function typeOf(schema: Schema): Markup {
  const name = schema.$ref?.split('/').at(-1);
  if (name) return html`<a href="#type-${name}">${name}</a>`;
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return html`<code>${values.map((value) => JSON.stringify(value)).join(' | ')}</code>`;
  const options = new Map(
    optionsOf(schema)
      .map(typeOf)
      .map((option) => [String(option), option]),
  );
  if (options.size > 0) return between([...options.values()], html` or `);
  if (isSchema(schema.items)) return html`array of ${typeOf(schema.items)}`;
  if (isSchema(schema.additionalProperties)) return html`map of ${typeOf(schema.additionalProperties)}`;
  return html`${schema.format === 'binary' ? 'bytes' : [schema.type ?? 'anything'].flat().join(' or ')}`;
}

/** Of Markdown, the descriptions use only paragraphs and backticks. */
export function prose(text = ''): Markup[] {
  return text
    .split('\n\n')
    .filter(Boolean)
    .map((paragraph) => paragraph.split('`').map((part, at) => (at % 2 ? html`<code>${part}</code>` : part)))
    .map((parts) => html`<p>${parts}</p>`);
}

function optionsOf({ anyOf, oneOf }: Schema): Schema[] {
  return anyOf ?? oneOf ?? [];
}

function isSchema(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function between(parts: Markup[], separator: Markup): Markup {
  return html`${parts.flatMap((part, at) => (at === 0 ? [part] : [separator, part]))}`;
}
