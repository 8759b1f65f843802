import { Berth } from './berth.ts';

/** Builds the base image once for all files. With no engine this fails, and so does the run. */
export async function setup() {
  const berth = new Berth();
  try {
    await berth.start();
  } finally {
    await berth.destroy();
  }
}
