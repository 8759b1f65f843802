import type { Member } from '../support/berth.ts';

/** Makes one of every kind of thing that a folder can hold. */
export const ODDITIES = String.raw`
  mkdir -p 'a [1]*/deep' empty && echo one > 'a [1]*/deep/报告 é.txt' && echo bytes > $'\xff\xfe.bin'
  printf '#!/bin/sh\necho hi\n' > run.sh && chmod 750 run.sh && touch -d '2001-02-03 04:05:06.789' run.sh
  head -c 3000000 /dev/urandom > big && : > zero && ln -s run.sh link && ln -s /nowhere dangling && ln -s / up`;

/** Every name, kind, mode, time, link and content below these folders, as the member's shell sees them. */
export async function treeOf(member: Member, folders: string, { owners = false } = {}): Promise<string[]> {
  const format = String.raw`%p %y %m ${owners ? '%u %n' : ''} %l\n`;
  const listing = await member.sh(`{
    sudo find ${folders} -xdev -mindepth 1 -printf '${format}' -type f -printf '%p %T@\\n' -exec sha256sum {} +
  } | sort | cat -v`);
  return listing.split('\n').map((line) => line.trimEnd());
}
