import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Berth } from './berth.ts';
import { docker, nft } from './docker.ts';
import { toolsTag } from './tools-tag.ts';

/** Builds the base image once for all files. With no engine this fails, and so does the run. */
export async function setup() {
  const before = await images();
  const tables = join(mkdtempSync(join(tmpdir(), 'berth-test-')), 'tables.nft');
  writeFileSync(tables, '');
  process.env.LEFTOVER_TABLES = tables;
  const berth = new Berth();
  try {
    await berth.start();
  } finally {
    await berth.destroy();
  }

  // This takes minutes, so it goes on beside the first tests. If it fails, those that need it say why.
  const builder = await new Berth().start({ BERTH_IMAGE_VARIANT: 'standard' }, 'listening');

  return async () => {
    await builder.stop();
    await builder.destroy();
    await nft(toolsTag('base'), readFileSync(tables, 'utf8')).catch(() => '');
    rmSync(dirname(tables), { recursive: true });
    // The slow layers stay, since `npm start` and the next run would only build them again.
    const kept = [...before, toolsTag('base'), toolsTag('standard')];
    const made = (await images()).filter((tag) => !kept.includes(tag));
    // An image that a daemon outside this run has begun to use is refused, and stays.
    for (const tag of made) await docker('rmi', tag).catch(() => {});
    await docker('image', 'prune', '--force', '--filter=label=berth.layer=site');
  };
}

async function images() {
  const tags = await docker('images', '--format={{.Repository}}:{{.Tag}}');
  return tags.split('\n').filter((tag) => /^berth-(runtime|tools):/.test(tag));
}
