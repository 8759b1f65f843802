import { expect, onTestFinished, test, vi } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { openLinkedRoot } from '../../src/files/host/linked-root.ts';

test('a silent disk keeps one thread, is given up on, and is used again once it answers', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const answers = [];
  const io = { open: () => new Promise((answer) => answers.push(answer)), close: vi.fn() };
  const open = () =>
    openLinkedRoot(io, '/nas').then(
      ({ fd }) => fd,
      ({ code }) => code,
    );

  const waiting = [open(), open(), open()];
  await vi.advanceTimersByTimeAsync(LIMITS.linkedDiskSeconds * 1000);
  expect([...(await Promise.all(waiting)), await open()]).toEqual(Array(4).fill('unplugged'));
  expect(answers).toHaveLength(1);

  answers[0](10);
  await vi.advanceTimersByTimeAsync(0);
  expect(io.close).toHaveBeenCalledWith(10);
  io.open = vi.fn().mockResolvedValueOnce(11).mockResolvedValueOnce(12);
  expect(await Promise.all([open(), open()])).toEqual([11, 12]);
});

test.each([
  ['ENOTCONN', 'unplugged'],
  ['ESTALE', 'unplugged'],
  ['EACCES', 'EACCES'],
])('%s from the disk is told as %s', async (code, told) => {
  const io = { open: () => Promise.reject(Object.assign(new Error(code), { code })) };
  await expect(openLinkedRoot(io, '/nas')).rejects.toMatchObject({ code: told });
});
