import { MIB } from '../../core/limits.ts';

/**
 * A frame is its payload's length (4 bytes, big-endian), its call's number (4 bytes), its kind (1 byte)
 * and the payload. runtime-image/guest/channel.py is the other side.
 */
export const Kind = {
  /** To the guest: JSON with `op` and the operation's fields. Opens a call. */
  request: 1,
  /** To the guest: bytes of the call's input, then its end. */
  input: 2,
  end: 3,
  /** To the guest: nobody waits for this call any longer. */
  cancel: 4,
  /** Both ways: a 4-byte count of bytes consumed, which the other side may now replace. */
  credit: 5,
  stdout: 6,
  stderr: 7,
  /** From the guest, as JSON. Either one closes the call. */
  result: 8,
  failure: 9,
} as const;

export interface Frame {
  call: number;
  kind: number;
  payload: Buffer;
}

const HEADER_BYTES = 9;
export const MAX_PAYLOAD_BYTES = 4 * MIB;
/** How far one call's bytes may run ahead of their reader, so that a slow call holds up no other. */
export const WINDOW_BYTES = MIB / 2;

export function encodeFrame(call: number, kind: number, payload: Uint8Array | string = ''): Buffer {
  const length = Buffer.byteLength(payload);
  const frame = Buffer.allocUnsafe(HEADER_BYTES + length);
  frame.writeUInt32BE(length, 0);
  frame.writeUInt32BE(call, 4);
  frame.writeUInt8(kind, 8);
  if (typeof payload === 'string') frame.write(payload, HEADER_BYTES);
  else frame.set(payload, HEADER_BYTES);
  return frame;
}

/** Reassembles frames from pieces of any size, copying each byte at most twice. */
export class FrameDecoder {
  #pieces: Buffer[] = [];
  #held = 0;
  #needed = HEADER_BYTES;

  push(piece: Buffer): Frame[] {
    this.#pieces.push(piece);
    this.#held += piece.length;
    if (this.#held < this.#needed) return [];

    let rest = this.#pieces.length === 1 ? piece : Buffer.concat(this.#pieces);
    const frames: Frame[] = [];
    for (;;) {
      const length = rest.length < HEADER_BYTES ? 0 : rest.readUInt32BE(0);
      if (length > MAX_PAYLOAD_BYTES) throw new Error(`A frame of ${length} bytes is too large.`);
      this.#needed = HEADER_BYTES + length;
      if (rest.length < this.#needed) break;
      const payload = rest.subarray(HEADER_BYTES, this.#needed);
      frames.push({ call: rest.readUInt32BE(4), kind: rest.readUInt8(8), payload });
      rest = rest.subarray(this.#needed);
    }
    this.#pieces = rest.length === 0 ? [] : [rest];
    this.#held = rest.length;
    return frames;
  }
}
