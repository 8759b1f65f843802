// How far a writer in the shell gets past its limit. Run it with: npx tsx scripts/bench/overshoot.ts
import { loadavg } from 'node:os';
import { MIB } from '../../src/core/limits.ts';
import { Berth, type Member } from '../../test/support/berth.ts';
import { median, time } from './measure.ts';

const ROUNDS = 3;
const HOME_FILES = 10_000;
const DD = 'dd if=/dev/zero of=hog bs=1M count=20000';
const SMALL_FILES = `mkdir hog; python3 -c 'for n in range(10**6): open(f"hog/{n}", "wb").write(b"x" * 4096)'`;

const berth = new Berth();
try {
  const ann = await (await berth.start()).addUser();
  await overshoot(ann, 'dd, empty home', DD, 200);
  await overshoot(ann, 'files of 4 KiB', SMALL_FILES, 20);
  await setLimit(ann, 'none');
  await ann.sh(`mkdir many; python3 -c 'for n in range(${HOME_FILES}): open(f"many/{n}", "w")'`);
  await overshoot(ann, `dd, home of ${HOME_FILES} files`, DD, 200);
} catch (error) {
  console.error(error, berth.output);
  process.exitCode = 1;
} finally {
  await berth.destroy();
}

async function overshoot(member: Member, title: string, command: string, roomMib: number): Promise<void> {
  const overs: number[] = [];
  const rates: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await member.sh('rm -rf hog');
    await setLimit(member, (await duOf(member)) + roomMib * MIB);
    const before = await duOf(member);
    const ms = await time(async () => {
      const { notices } = await member.run(command);
      if (!notices.some((notice) => notice.startsWith('Berth ended')))
        throw new Error(`${title} was not ended.`);
    });
    const written = ((await duOf(member)) - before) / MIB;
    overs.push(Math.round(written - roomMib));
    rates.push((1000 * written) / ms);
  }
  await member.sh('rm -rf hog');
  const load = loadavg()[0]?.toFixed(0);
  console.log(
    `${title}: over by ${overs.join(', ')} MiB, at ${median(rates).toFixed(0)} MiB/s; load ${load}`,
  );
}

/** Apart from Berth's own figure, but with the same least size for an entry. */
async function duOf(member: Member): Promise<number> {
  const sum =
    "find . \\( -name skills -o -name docs \\) -prune -o -printf '%b\\n' | awk '{ sum += $1 < 8 ? 8 : $1 } END { printf \"%.0f\", sum * 512 }'";
  return Number(await member.sh(sum));
}

function setLimit({ name }: Member, limit: number | string): Promise<unknown> {
  return berth.admin.disk.setLimit({ kind: 'user', name }, limit);
}
