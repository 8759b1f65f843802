import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { BerthError } from '../core/errors.ts';

export interface Key {
  id: string;
  bytes: Buffer;
}

export const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SCHEME = 'aes-gcm';

/**
 * AES-256-GCM, stored as `aes-gcm:{key id}:{base64 of nonce, ciphertext and tag}`. `row` names the place where
 * the value is kept, and is authenticated with it, so a value that is copied to another row does not open.
 */
export class Sealer {
  readonly #current: () => Key;
  readonly #byId: (id: string) => Key | undefined;

  constructor(current: () => Key, byId: (id: string) => Key | undefined) {
    this.#current = current;
    this.#byId = byId;
  }

  seal(plain: string | Buffer, row: string[]): string {
    const key = this.#current();
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', key.bytes, nonce).setAAD(Buffer.from(JSON.stringify(row)));
    const body = Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    return `${SCHEME}:${key.id}:${body.toString('base64')}`;
  }

  open(sealed: string, row: string[]): Buffer {
    try {
      const [scheme, id = '', encoded = ''] = sealed.split(':');
      const key = scheme === SCHEME && this.#byId(id);
      if (!key) throw new Error('Its key is not known.');
      const body = Buffer.from(encoded, 'base64');
      const nonce = body.subarray(0, NONCE_BYTES);
      const cipher = createDecipheriv('aes-256-gcm', key.bytes, nonce, { authTagLength: TAG_BYTES });
      cipher.setAAD(Buffer.from(JSON.stringify(row))).setAuthTag(body.subarray(-TAG_BYTES));
      return Buffer.concat([cipher.update(body.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]);
    } catch (cause) {
      throw new BerthError('verification_failed', 'An encrypted value is damaged. Set it again.', { cause });
    }
  }
}

export function keyIdOf(sealed: string): string {
  return sealed.split(':')[1] ?? '';
}
