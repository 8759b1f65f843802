import { Berth } from './berth.ts';
import { docker } from './docker.ts';
import { toolsTag } from './tools-tag.ts';

/** Builds the base image once for all files. With no engine this fails, and so does the run. */
export async function setup() {
  const before = await images();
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
