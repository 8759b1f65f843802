import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isMap, isScalar } from 'yaml';
import { readSettingsDocument, settingName } from './load-settings.ts';
import type { Settings } from './settings.ts';

/** Sets some values in berth.yaml, and keeps its other values, its comments and its mode. */
export function saveSettings(file: string, values: Partial<Settings>): void {
  const document = readSettingsDocument(file);
  // A file with nothing but `---` holds a null, in which nothing can be set.
  if (isScalar(document.contents)) {
    const { commentBefore, comment } = document.contents;
    document.contents = Object.assign(document.createNode({}), { commentBefore, comment });
  }
  const written = isMap(document.contents) ? document.contents.items.map(({ key }) => String(key)) : [];
  for (const [name, value] of Object.entries(values)) {
    document.set(written.find((spelling) => settingName(spelling) === name) ?? name, value);
  }

  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const target = existsSync(file) ? realpathSync(file) : file;
  const mode = statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600;
  writeFileSync(`${target}.new`, document.toString({ lineWidth: 0 }), { mode, flush: true });
  renameSync(`${target}.new`, target);
}
