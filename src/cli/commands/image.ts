import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { show } from '../output.ts';

export function addImageCommands(program: Command): void {
  const image = program.command('image').description('see and rebuild the image that computers run');

  async function follow(work: 'build' | 'refresh'): Promise<void> {
    for await (const event of connect(image).image[work]()) {
      if (event.type === 'progress') console.error(event.message);
      else
        show(image, { image: event.image }, `${event.image} is ready. Each computer moves to it once idle.`);
    }
  }

  image
    .command('status', { isDefault: true })
    .description('show its tag, and whether it is built')
    .action(async () => {
      const status = await connect(image).image.status();
      show(image, status, `${status.image} is ${status.state}.`);
    });

  image
    .command('build')
    .description('build it if it is missing')
    .action(() => follow('build'));

  image
    .command('refresh')
    .description("rebuild it with today's Debian packages, under a new tag")
    .action(() => follow('refresh'));
}
