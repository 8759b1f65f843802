import { PassThrough } from 'node:stream';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BerthError } from '../../src/core/errors.ts';
import { packagePath } from '../../src/core/package.ts';
import { Channel } from '../../src/runtime/channel/channel.ts';
import { encodeFrame, type Frame, FrameDecoder, Kind } from '../../src/runtime/channel/frames.ts';
import { installGuest } from '../../src/runtime/guest.ts';
import { scratchFolder } from '../support/fixtures.ts';

const CALLS = [1, 2, 3];
const call = fc.constantFrom(...CALLS);
const bytes = fc.uint8Array({ maxLength: 30 }).map((array) => Buffer.from(array));
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const text = (...texts: string[]) => fc.constantFrom(...texts).map((each) => Buffer.from(each));
const frame = (kind: fc.Arbitrary<number>, payload: fc.Arbitrary<Buffer>) =>
  fc.record({ call, kind, payload });

const streamOf = (frames: Frame[]) =>
  Buffer.concat(frames.map((each) => encodeFrame(each.call, each.kind, each.payload)));

function cut(stream: Buffer, lengths: number[]): Buffer[] {
  const pieces: Buffer[] = [];
  for (let at = 0; at < stream.length; at += pieces.at(-1).length)
    pieces.push(stream.subarray(at, at + lengths[pieces.length % lengths.length]));
  return pieces;
}

test('whatever a guest sends, each call ends with an answer or a clear error, however it is cut', async () => {
  const sent = fc.oneof(
    { weight: 4, arbitrary: frame(fc.constantFrom(Kind.stdout, Kind.stderr), bytes) },
    { weight: 2, arbitrary: frame(fc.constant(Kind.result), text('{"a":1}', 'null', '[]')) },
    frame(fc.constant(Kind.failure), text('{"code":"conflict","message":"No."}', '{"code":"x"}', 'null')),
    frame(fc.nat(10), bytes),
  );
  async function outcomes(pieces: Buffer[]) {
    const stream = { input: new PassThrough(), output: new PassThrough(), ended: new Promise(() => {}) };
    const channel = new Channel({ ...stream, close() {} }, { onStall() {}, onBreak() {} });
    const calls = CALLS.map(() =>
      channel.call({ op: 'run' }).catch((error) => {
        expect(error).toBeInstanceOf(BerthError);
        return error.code;
      }),
    );
    for (const piece of pieces) {
      stream.output.emit('data', piece);
      await new Promise(setImmediate);
    }
    channel.close('Done.');
    return Promise.all(calls);
  }
  await fc.assert(
    fc.asyncProperty(fc.array(sent), bytes, sizes, async (frames, noise, lengths) => {
      const stream = Buffer.concat([streamOf(frames), noise]);
      const [whole, inPieces] = [await outcomes([stream]), await outcomes(cut(stream, lengths))];
      for (const [index, number] of CALLS.entries()) {
        // A break also ends the calls whose answers came with it, so only those that were spared must agree.
        if (whole[index] === 'interrupted') continue;
        expect(inPieces[index]).toEqual(whole[index]);
        expect(frames.some((each) => each.call === number && each.kind >= Kind.result)).toBe(true);
      }
    }),
  );
});

test("the guest echoes each call's input and answers every request once, however the stream is cut", async () => {
  const request = text('{"op":"echo"}', '{"op":"echo"}', '{"op":"echo","x":1}', '{"op":"no"}', '[]', '{', '');
  const later = fc.oneof(
    { weight: 3, arbitrary: frame(fc.constant(Kind.input), bytes) },
    frame(fc.constant(Kind.credit), fc.constant(Buffer.from([0, 0, 1, 0]))),
    frame(fc.constantFrom(0, Kind.stdout, Kind.result, 255), bytes),
  );
  const cases = fc.sample(fc.tuple(fc.tuple(request, request, request), fc.array(later), sizes));
  const streams = cases.map(([requests, frames, lengths]) => {
    const opening = CALLS.map((call) => ({ call, kind: Kind.request, payload: requests[call - 1] }));
    const ends = CALLS.map((call) => ({ call, kind: Kind.end, payload: Buffer.alloc(0) }));
    return cut(streamOf([...opening, ...frames, ...ends]), lengths).map((piece) => piece.toString('hex'));
  });

  const folder = scratchFolder();
  const config = installGuest(folder, { uid: 1, gid: 1 }).slice(-1);
  const { stdout } = await execa(
    'python3',
    ['-B', '-S', packagePath('test/fuzz/guest_channel.py'), ...config],
    {
      input: JSON.stringify(streams),
      env: { PYTHONPATH: folder },
    },
  );

  const replies: string[] = JSON.parse(stdout);
  for (const [index, [requests, frames]] of cases.entries()) {
    const answered = new FrameDecoder().push(Buffer.from(replies[index], 'hex'));
    for (const number of CALLS) {
      const of = (some: Frame[], kind: number) =>
        some.filter((each) => each.call === number && each.kind === kind).map(({ payload }) => payload);
      const isGood = String(requests[number - 1]) === '{"op":"echo"}';
      expect(of(answered, Kind.stdout)).toEqual(isGood ? of(frames, Kind.input) : []);
      expect([of(answered, Kind.result).length, of(answered, Kind.failure).length]).toEqual(
        isGood ? [1, 0] : [0, 1],
      );
    }
  }
});
