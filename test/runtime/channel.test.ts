import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Channel } from '../../src/runtime/channel/channel.ts';
import { encodeFrame, FrameDecoder, Kind, WINDOW_BYTES } from '../../src/runtime/channel/frames.ts';
import { refusal } from '../support/fixtures.ts';

test('frames survive being cut anywhere', () => {
  const frame = fc.record({
    call: fc.nat(2 ** 32 - 1),
    kind: fc.nat(255),
    payload: fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes)),
  });
  fc.assert(
    fc.property(fc.array(frame), fc.infiniteStream(fc.integer({ min: 1, max: 60 })), (frames, sizes) => {
      const bytes = Buffer.concat(frames.map(({ call, kind, payload }) => encodeFrame(call, kind, payload)));
      const decoder = new FrameDecoder();
      const decoded = [];
      for (let offset = 0; offset < bytes.length; ) {
        const end = offset + sizes.next().value;
        decoded.push(...decoder.push(bytes.subarray(offset, end)));
        offset = end;
      }
      expect(decoded).toEqual(frames);
    }),
  );
});

describe('a guest that misbehaves', () => {
  function connect() {
    const stream = {
      input: new PassThrough(),
      output: new PassThrough(),
      ended: new Promise(() => {}),
      close: vi.fn(),
    };
    const events = { onStall: vi.fn(), onBreak: vi.fn() };
    const channel = new Channel(stream, events);
    onTestFinished(() => channel.close('Done.'));
    return { channel, stream, events };
  }

  test.each([
    ['announces a huge frame', Buffer.from([0xff, 0xff, 0xff, 0xff, 0, 0, 0, 1, Kind.result])],
    ['answers with broken JSON', encodeFrame(1, Kind.result, '{')],
    ['speaks for the daemon', encodeFrame(1, Kind.failure, '{"code":"unauthenticated","message":"x"}')],
    ['sends a request', encodeFrame(1, Kind.request, '{}')],
    [
      'ignores its window',
      Buffer.concat(Array(10).fill(encodeFrame(1, Kind.stdout, Buffer.alloc(WINDOW_BYTES)))),
    ],
  ])('and %s loses its channel', async (_, bytes) => {
    const { channel, stream, events } = connect();
    const call = channel.call({ op: 'run' }, { onOutput: () => new Promise(() => {}) });
    stream.output.write(bytes);
    await expect(call).rejects.toMatchObject(refusal('interrupted', 'not sent again'));
    expect(events.onBreak).toHaveBeenCalledOnce();
    expect(stream.close).toHaveBeenCalled();
  });

  test('and falls silent is reported, then given up on', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const { channel, events } = connect();
    const call = channel.call({ op: 'run' }).catch((error) => error);
    await vi.advanceTimersByTimeAsync(1000);
    expect(events.onStall).toHaveBeenCalledOnce();
    expect(channel.open).toBe(true);
    await vi.advanceTimersByTimeAsync(30_000);
    expect(await call).toMatchObject(refusal('interrupted'));
  });

  test('and never answers cannot make calls pile up', async () => {
    const { channel } = connect();
    for (let n = 0; n < 256; n++) channel.call({ op: 'run' }).catch(() => {});
    await expect(channel.call({ op: 'run' })).rejects.toMatchObject(refusal('rate_limited'));
  });
});
