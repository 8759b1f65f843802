import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { createProgram } from '../../src/cli/program.ts';
import { createClient } from '../../src/client/index.ts';
import { ERROR_STATUS } from '../../src/core/errors.ts';
import { packagePath } from '../../src/core/package.ts';
import { SCOPES } from '../../src/core/roles.ts';
import { settingsSchema } from '../../src/core/settings.ts';
import type { Document } from '../../src/http/openapi/shapes.ts';
import { TOOLS } from '../../src/tools/list.ts';
import type { Berth } from '../support/berth.ts';

/** All that a program can depend on, a line each. What is optional says so, so that requiring it shows as a loss. */
export async function surfaceOf(berth: Berth): Promise<string[]> {
  const document: Document = await (await fetch(`${berth.url}/openapi.json`)).json();
  const dialect: Document = await (await berth.fetch('GET', '/open-terminal/openapi.json')).json();
  const [{ routes }] = berth.logged('routes');
  const lines = [
    ...routes.map((route) => `route ${route.replace(/:(\w+)/g, '{$1}')}`),
    ...operationsOf(document),
    ...operationsOf(dialect).map((line) => line.replace(' /', ' /open-terminal/')),
    ...Object.entries(document.components.schemas).flatMap(([name, schema]) =>
      fieldsOf(schema).map((field) => `type ${name} ${field}`),
    ),
    ...Object.values(document.components.parameters).map(({ name }) => `header ${name}`),
    ...TOOLS.map(({ name }) => `tool ${name}`),
    ...verbsOf(createProgram(), ['berth']),
    ...Object.keys(settingsSchema.shape).map((name) => `setting ${name}`),
    ...Object.entries(ERROR_STATUS).map(([code, status]) => `error ${code} ${status}`),
    ...SCOPES.map((scope) => `scope ${scope}`),
    ...[...(await berth.admin.metrics()).matchAll(/^# TYPE (berth_\w+ \w+)/gm)].map(
      ([, series]) => `metric ${series}`,
    ),
    ...methodsOf(createClient({ url: berth.url }), 'client'),
    ...exportsOf(),
  ];
  return [...new Set(lines)].sort();
}

function operationsOf({ paths }: Document): string[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], requestBody, responses }]) => {
      const replies = Object.entries(responses).filter(([status]) => status.startsWith('2'));
      const contents = (content = {}, optional = '') =>
        Object.values(content).flatMap(({ schema }) => fieldsOf(schema, optional));
      return [
        ...parameters
          .filter((each) => each.in === 'query')
          .map(({ name, required }) => `query ${name}${required ? '' : '?'}`),
        ...contents(requestBody?.content, '?').map((field) => `body ${field}`),
        ...replies.flatMap(([status, { content }]) => contents(content).map((field) => `${status} ${field}`)),
      ].map((line) => `route ${method.toUpperCase()} ${path} ${line}`);
    }),
  );
}

/** A named type has lines of its own. In a request, `optional` marks what may be left out, and each choice is listed. */
function fieldsOf(schema, optional = '', path = ''): string[] {
  if (typeof schema !== 'object') return [];
  if (schema.$ref) return [`${path}<${schema.$ref.split('/').at(-1)}>`];
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => {
    const field = path ? `${path}.${name}` : name;
    return [field + (schema.required?.includes(name) ? '' : optional), ...fieldsOf(inner, optional, field)];
  });
  return [
    ...own,
    ...(optional ? (schema.enum ?? []) : []).map((choice) => `${path}=${choice}`),
    ...fieldsOf(schema.items, optional, `${path}[]`),
    ...[schema.anyOf, schema.oneOf, schema.allOf].flatMap((all = []) =>
      all.flatMap((each) => fieldsOf(each, optional, path)),
    ),
  ];
}

function verbsOf(command: Command, words: string[]): string[] {
  const verb = `verb ${words.join(' ')}`;
  return [
    verb,
    ...command.aliases().map((alias) => `${verb} as ${alias}`),
    ...command.registeredArguments.map((each, index) => `${verb} $${index + 1}${each.required ? '' : '?'}`),
    ...command.options.flatMap(({ short, long }) =>
      [short, long].flatMap((flag) => (flag ? `${verb} ${flag}` : [])),
    ),
    ...command.commands.flatMap((inner) => verbsOf(inner, [...words, inner.name()])),
  ];
}

function methodsOf(part: object, name: string): string[] {
  return Object.entries(part).flatMap(([key, value]) =>
    typeof value === 'function' ? `${name}.${key}()` : methodsOf(value, `${name}.${key}`),
  );
}

function exportsOf(): string[] {
  const { exports, bin } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const named = Object.entries<string>(exports).flatMap(([entry, file]) => {
    const types = file.endsWith('.js') ? readFileSync(packagePath(file.replace(/js$/, 'd.ts')), 'utf8') : '';
    const lists = [...types.matchAll(/^export (?:(?:type )?\{([^}]*)\}|(?:declare )?\w+ (\w+))/gm)];
    const names = lists.flatMap(([, list, one]) => (list ?? one).replaceAll('type ', '').match(/\w+/g));
    return [`export ${entry}`, ...names.map((name) => `export ${entry} ${name}`)];
  });
  return [...named, ...Object.keys(bin).map((name) => `bin ${name}`)];
}
