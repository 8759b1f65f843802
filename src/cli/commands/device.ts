import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { printable, show, table } from '../output.ts';

export function addDeviceCommands(program: Command): void {
  const device = program.command('device').description('pair devices, and see or end sign-ins');

  device
    .command('pending')
    .description('list the devices that ask to be paired')
    .action(async () => {
      const result = await connect(device).pairings.list();
      const rows = result.pairings.map(({ id, username, name, address }) => ({
        id,
        username,
        name,
        address,
      }));
      show(device, result, table(rows, 'No device is waiting. One asks on the page /pair.'));
    });

  device
    .command('approve <username> <code...>')
    .description('sign in the device that shows this code, as this person')
    .action(async (username: string, code: string[]) => {
      const paired = await connect(device).pairings.approve(username, code.join(''));
      show(device, paired, `Paired ${printable(paired.name)} (${paired.address}) as ${paired.username}.`);
    });

  device
    .command('deny <id>')
    .description('turn a device away, by the id that `pending` shows')
    .action(async (id: string) => show(device, await connect(device).pairings.deny(id), `Denied ${id}.`));

  device
    .command('list')
    .description('list where a person is signed in')
    .option('-u, --user <username>', "whose sign-ins; a personal key's own by default")
    .action(async ({ user }: { user?: string }) => {
      const result = await connect(device).signIns.list(user);
      const rows = result.sign_ins.map(({ id, name, kind, address, expires_at }) => ({
        id,
        name,
        kind,
        address,
        expires: expires_at.slice(0, 10),
      }));
      show(device, result, table(rows, 'No device is signed in.'));
    });

  device
    .command('revoke <id>')
    .description('sign one device out, by the id that `list` shows')
    .action(async (id: string) => show(device, await connect(device).signIns.end(id), `Signed out ${id}.`));
}
