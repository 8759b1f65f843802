import { type Command, InvalidArgumentError } from 'commander';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { show, table } from '../output.ts';

export function addPreviewCommand(program: Command): void {
  program
    .command('preview')
    .description("get a private link to a server on a person's computer, or list the servers")
    .argument('[port]', 'the port that the server listens on', portNumber)
    .addOption(userOption())
    .option('--path <path>', 'the page to open (default: /)')
    .option('--close', "end this port's preview, for every browser")
    .action(async (port: number | undefined, options: { path?: string; close?: true }, command: Command) => {
      const { previews } = connectAsUser(command);
      if (port === undefined) {
        if (options.close) throw new BerthError('invalid_input', 'Name the port whose preview is to close.');
        const listing = await previews.ports();
        const rows = listing.ports.map((each) => ({
          port: String(each.port),
          pid: String(each.pid ?? '-'),
          process: each.process ?? '-',
        }));
        return show(command, listing, table(rows, 'No server is listening.'));
      }
      if (options.close)
        return show(command, await previews.close(port), `Closed the preview of port ${port}.`);
      const link = await previews.open({ port, path: options.path });
      show(command, link, `${link.url}\nIt works once, within ${LIMITS.previewLinkSeconds / 60} minutes.`);
    });
}

function portNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('Expected a number, such as 3000.');
  return Number(value);
}
