import { isUtf8 } from 'node:buffer';

// Linux names are bytes. In one that is not UTF-8, each high byte travels as a lone surrogate, as it does in
// Python, so that such a file can still be listed, zipped and moved.

export function nameFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : 0xdc00 + byte)));
}

export function nameToBytes(name: string): string | Buffer {
  if (!/\p{Surrogate}/u.test(name)) return name;
  const pieces = [...name].map((character) =>
    /^[\udc80-\udcff]$/.test(character)
      ? Buffer.of(character.charCodeAt(0) - 0xdc00)
      : Buffer.from(character),
  );
  return Buffer.concat(pieces);
}
