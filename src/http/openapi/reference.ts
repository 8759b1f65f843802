import { readFileSync } from 'node:fs';
import { html } from 'hono/html';
import { packagePath } from '../../core/package.ts';
import { field, fieldsOf, type Markup, prose, typeOf } from './reference-schema.ts';
import type { Content, Document, Operation, Parameter } from './shapes.ts';

/** The document as one page of plain HTML, which can be searched and saved. */
export function referencePage({ info, paths, components }: Document): string {
  const groups = new Map<string, Markup[]>();
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const [tag] = operation.tags;
      groups.set(tag, [...(groups.get(tag) ?? []), entry(method, path, operation)]);
    }
  }
  const tags = [...groups.keys()].sort();
  const types = Object.entries(components.schemas).sort(([a], [b]) => a.localeCompare(b));
  const page = html`
    <p>Version ${info.version}. ${info.description}</p>
    <nav class="contents" aria-label="Contents">
      ${[...tags, 'types'].map((tag) => html`<a href="#${tag}">${tag}</a>`)}
    </nav>
    <section>
      <h2>Every call</h2>
      ${Object.values(components.securitySchemes).map(({ description }) => prose(description))}
      <p>A refusal or a failure is an <a href="#type-Error">Error</a>.</p>
      ${parameters(Object.values(components.parameters))}
    </section>
    ${tags.map((tag) => html`<section id="${tag}"><h2>${tag}</h2>${groups.get(tag)}</section>`)}
    <section id="types">
      <h2>types</h2>
      ${types.map(([name, schema]) => html`<h3 id="type-${name}">${name}</h3>${prose(schema.description)}${fieldsOf(schema)}`)}
    </section>`;
  return readFileSync(packagePath('dist/web/reference.html'), 'utf8').replace('<!-- page -->', () =>
    String(page),
  );
}

function entry(method: string, path: string, operation: Operation): Markup {
  const { operationId, summary, description, requestBody, responses } = operation;
  const own = operation.parameters.filter((parameter) => 'name' in parameter);
  const shared = operation.parameters.flatMap((one) => ('$ref' in one ? one.$ref.split('/').slice(-1) : []));
  return html`<details id="${operationId}">
    <summary><code><b>${method.toUpperCase()}</b> ${path}</code> <span>${summary !== operationId && summary}</span></summary>
    ${prose(description)}
    ${shared.length > 0 && html`<p class="quiet">Takes ${shared.join(', ')}.</p>`}
    ${own.length > 0 && html`<h3>Parameters</h3>${parameters(own)}`}
    ${requestBody && html`<h3>Body</h3>${bodies(requestBody.content)}`}
    ${Object.entries(responses).map(
      ([status, answer]) =>
        'description' in answer &&
        html`<h3>Reply ${status}</h3>${prose(answer.description)}${bodies(answer.content)}`,
    )}
  </details>`;
}

function parameters(list: Parameter[]): Markup {
  const rows = list.map(({ name, in: place, required, description, schema }) =>
    field(name, { description, ...schema }, required ? `${place}, required` : place),
  );
  return html`<ul class="fields">${rows}</ul>`;
}

function bodies(content: Content = {}): Markup[] {
  return Object.entries(content).map(
    ([type, { schema }]) =>
      html`<p><code>${type}</code> ${schema && typeOf(schema)}</p>${schema && fieldsOf(schema)}`,
  );
}
