import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Document, parseDocument } from 'yaml';
import { decodeFile } from './encoding.ts';
import { BerthError, explain } from './errors.ts';
import { KIB, LIMITS } from './limits.ts';
import { type Settings, settingsSchema } from './settings.ts';
import { suggest, validate } from './validate.ts';

type Values = Record<string, unknown>;
type Environment = Record<string, string | undefined>;

const VARIABLES = new Map(
  Object.keys(settingsSchema.shape).map((key) => [`BERTH_${key.toUpperCase()}`, key]),
);
const OTHER_VARIABLES = [
  'BERTH_DATA_DIR',
  'BERTH_URL',
  'BERTH_API_KEY',
  'BERTH_USER',
  'BERTH_YES',
  'BERTH_RECOVERY_KEY',
];

interface Sources {
  flags: Values;
  env: Environment;
  file: string;
}

export function loadSettings(sources: Sources): Settings {
  return validate(settingsSchema, givenSettings(sources));
}

/** Without the defaults. A flag wins over the environment, and the environment over the file. */
export function givenSettings({ flags, env, file }: Sources): Values {
  const fromFile = checked(file, () => readSettingsFile(file));
  for (const key of ['ca_bundle', 'master_key_file']) {
    if (typeof fromFile[key] === 'string') fromFile[key] = resolve(dirname(file), fromFile[key]);
  }

  const merged: Values = { ca_bundle: existing(env.NODE_EXTRA_CA_CERTS), ...fromFile };
  for (const [variable, key] of VARIABLES) {
    Object.assign(
      merged,
      checked(variable, () => ({ [key]: env[variable] })),
      checked(`--${key.replaceAll('_', '-')}`, () => ({ [key]: flags[key] })),
    );
  }
  return merged;
}

/** These only warn, because other software may set variables that start with BERTH_. */
export function unknownVariables(env: Environment): string[] {
  const known = [...VARIABLES.keys(), ...OTHER_VARIABLES].map((name) => name.toLowerCase().slice(6));
  return Object.keys(env)
    .filter((name) => name.startsWith('BERTH_') && !known.includes(name.toLowerCase().slice(6)))
    .map((name) => `${name} is not a setting and is ignored (${suggest(name.slice(6), known)})`);
}

/** Checks one source alone, so that an error can say where the value came from. */
function checked(source: string, read: () => Values): Values {
  try {
    const given = Object.entries(read())
      .map(([key, value]) => [key, typeof value === 'string' ? value.trim() : value])
      .filter(([, value]) => value !== undefined && value !== null && value !== '');
    const values: Values = Object.fromEntries(given);
    validate(settingsSchema, values);
    return values;
  } catch (error) {
    throw new BerthError('invalid_input', `Bad setting in ${source}: ${explain(error)}`);
  }
}

export function settingName(spelling: string): string {
  return spelling.toLowerCase().replaceAll('-', '_');
}

export function readSettingsDocument(file: string): Document {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) return parseDocument('');
  if (size > LIMITS.settingsFileBytes)
    throw new Error(`the file is larger than ${LIMITS.settingsFileBytes / KIB} KiB`);
  const text = decodeFile(readFileSync(file));
  if (text === undefined) throw new Error('the file is not text');

  const parsed = parseDocument(text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' '), { logLevel: 'error' });
  // Without the quoted line, which may hold a key.
  if (parsed.errors[0]) throw new Error(parsed.errors[0].message.replace(/:?\n.*/s, ''));
  return parsed;
}

function readSettingsFile(file: string): Values {
  const document: unknown = readSettingsDocument(file).toJS() ?? {};
  if (typeof document !== 'object' || Array.isArray(document)) {
    throw new Error('expected lines of the form "port: 7420", with a space after the colon');
  }
  const values = new Map<string, unknown>();
  for (const [spelling, value] of Object.entries(Object(document))) {
    const key = settingName(spelling);
    if (values.has(key)) throw new Error(`${key} is set twice`);
    values.set(key, value);
  }
  return Object.fromEntries(values);
}

/** Node ignores a NODE_EXTRA_CA_CERTS that names no file, so Berth does too. */
function existing(path: string | undefined): string | undefined {
  return path && statSync(path, { throwIfNoEntry: false })?.isFile() ? path : undefined;
}
