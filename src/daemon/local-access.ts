import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { generateKey } from '../accounts/keys.ts';
import type { DataFolder } from '../core/data-folder.ts';
import { KEY_PATTERN } from '../core/names.ts';

/** The key that the CLI reads on the box itself. Deleting its file replaces it at the next start. */
export function localKey(data: DataFolder): string {
  const stored = existsSync(data.keyFile) ? readFileSync(data.keyFile, 'utf8').trim() : '';
  const key = KEY_PATTERN.test(stored) ? stored : generateKey();
  if (key !== stored) writeFileSync(data.keyFile, `${key}\n`, { mode: 0o600 });
  chmodSync(data.keyFile, 0o600);
  return key;
}

/** Tells the CLI where this daemon listens, until the returned function is called. */
export function announce(data: DataFolder, url: string): () => void {
  writeFileSync(data.addressFile, `${JSON.stringify({ url, pid: process.pid })}\n`);
  return () => rmSync(data.addressFile, { force: true });
}
