import { open } from 'node:fs/promises';
import type { Architecture } from './platform.ts';

const ELF_MAGIC = '\x7fELF';

const MACHINES: Record<Architecture, number> = { amd64: 62, arm64: 183 };
const [ET_EXEC, ET_DYN, PT_INTERP] = [2, 3, 3];
const [OSABI_SYSV, OSABI_LINUX] = [0, 3];
const [HEADER_BYTES, SEGMENT_BYTES] = [64, 56];

/** Undefined for a file that is not ELF. Otherwise `problem` says why a container could not run it, if so. */
export async function inspectElf(
  path: string,
  architecture: Architecture,
): Promise<{ problem: string | undefined } | undefined> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const read: Read = async (position, length) => {
      if (position >= size) return Buffer.alloc(0);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, Number(position));
      return buffer.subarray(0, bytesRead);
    };
    const header = await read(0n, HEADER_BYTES);
    if (header.toString('latin1', 0, 4) !== ELF_MAGIC) return undefined;
    return { problem: headerProblem(header, architecture) ?? (await loaderProblem(header, read)) };
  } finally {
    await file.close();
  }
}

type Read = (position: bigint, length: number) => Promise<Buffer>;

function headerProblem(header: Buffer, architecture: Architecture): string | undefined {
  if (header.length < HEADER_BYTES) return 'is cut short';
  if (header[4] !== 2) return 'is not a 64-bit program';
  if (header[5] !== 1 || header.readUInt16LE(18) !== MACHINES[architecture]) {
    return `is built for another processor than ${architecture}`;
  }
  if (header[7] !== OSABI_SYSV && header[7] !== OSABI_LINUX) return 'is built for another system than Linux';
  return [ET_EXEC, ET_DYN].includes(header.readUInt16LE(16)) ? undefined : 'is not a program';
}

/** With its loader missing, a program fails with a baffling "No such file or directory". */
async function loaderProblem(header: Buffer, read: Read): Promise<string | undefined> {
  const length = header.readUInt16LE(56) * SEGMENT_BYTES;
  const segments = await read(header.readBigUInt64LE(32), length);
  if (length === 0 || segments.length < length) return 'is cut short';
  for (let at = 0; at < length; at += SEGMENT_BYTES) {
    if (segments.readUInt32LE(at) !== PT_INTERP) continue;
    const [loader = ''] = (await read(segments.readBigUInt64LE(at + 8), 256)).toString('latin1').split('\0');
    const isDebians = /^(?:\/usr)?\/lib(?:64)?\/ld-linux-[\w.-]+$/.test(loader);
    return isDebians ? undefined : `needs the loader ${JSON.stringify(loader)}, which Debian does not have`;
  }
  return undefined;
}
