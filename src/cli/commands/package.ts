import { Argument, type Command } from 'commander';
import type { InstalledPackage } from '../../packages/source.ts';
import { PACKAGE_KINDS, type PackageKind } from '../../packages/spec.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { printable, show, table, wantsJson } from '../output.ts';

const SPECS = `
A spec is pip:requests>=2.31, npm:typescript@5, system:jq (or just jq) or github:cli/cli@v2.40.0.
Quote one that has < or >. github: tools are for everybody, so they take an admin and no --user.`;

export function addPackageCommands(program: Command): void {
  const group = program
    .command('package')
    .description("manage what is installed on a person's computer")
    .addOption(userOption())
    .addHelpText('after', SPECS);
  const api = () => connectAsUser(group).packages;
  const kindArgument = (): Argument => new Argument('[kind]', 'only this kind').choices(PACKAGE_KINDS);
  const watching = { onProgress: (line: string) => wantsJson(group) || console.error(printable(line)) };

  group
    .command('list')
    .description('list what was installed on top of the image')
    .addArgument(kindArgument())
    .action(async (kind?: PackageKind) => {
      const listing = await api().list(kind);
      const rows = [
        ...listing.packages.map(row),
        ...listing.unrestored.map((each) => ({ ...row(each), version: `${each.version} (not restored)` })),
      ];
      const advice =
        listing.unrestored.length > 0
          ? '\nInstall one that was not restored to try again, or remove it.'
          : '';
      show(group, listing, table(rows, 'Nothing is installed on top of the image.') + advice);
    });

  group
    .command('outdated')
    .description('list those that have a newer version')
    .addArgument(kindArgument())
    .action(async (kind?: PackageKind) => {
      const result = await api().outdated(kind);
      const rows = result.packages.map((each) => ({ ...row(each), latest: each.latest }));
      show(group, result, table(rows, 'Everything is up to date.'));
    });

  group
    .command('install <specs...>')
    .alias('add')
    .description('install packages, for good')
    .addHelpText('after', SPECS)
    .action(async (specs: string[]) => {
      const result = await api().install(specs, watching);
      show(group, result, table(result.packages.map(row), 'Installed.'));
    });

  group
    .command('update [specs...]')
    .description('update these packages, or with none named all that are outdated')
    .action(async (specs: string[]) => {
      const result = await api().update(specs.length > 0 ? specs : 'all', watching);
      show(group, result, table(result.packages.map(row), 'Everything is up to date.'));
    });

  group
    .command('remove <specs...>')
    .description('remove packages')
    .action(async (specs: string[]) => {
      show(group, await api().remove(specs, watching), `Removed ${specs.join(', ')}.`);
    });

  group
    .command('releases <owner/repo>')
    .description("list a GitHub project's recent releases, and the file that each would install")
    .action(async (name: string) => {
      const result = await api().releases(name);
      const rows = result.releases.map(({ tag, date, prerelease, asset }) => ({
        tag: prerelease ? `${tag} (pre-release)` : tag,
        date: date.slice(0, 10),
        file: asset?.name ?? 'none for this box',
      }));
      show(group, result, table(rows, 'It has no releases.'));
    });

  group
    .command('rollback <specs...>')
    .description('return github: tools to their previous versions')
    .action(async (specs: string[]) => {
      const result = await api().rollback(specs, watching);
      show(group, result, table(result.packages.map(row), ''));
    });

  group
    .command('runtimes')
    .description('show the versions of Python, Node and the package managers')
    .action(async () => {
      const result = await api().runtimes();
      const rows = result.runtimes.map(({ name, version }) => ({
        name,
        version: version ?? 'not installed',
      }));
      show(group, result, table(rows, ''));
    });
}

function row({ kind, name, version }: InstalledPackage): { package: string; version: string } {
  return { package: `${kind}:${name}`, version };
}
