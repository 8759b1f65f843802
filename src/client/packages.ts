import type { PackageEvent, PackageRequest, PackagesChanged, PackageVerb } from '../http/routes/packages.ts';
import type { ReleaseChoice } from '../packages/github/tools.ts';
import type { PackageListing } from '../packages/packages.ts';
import type { OutdatedPackage } from '../packages/source.ts';
import type { PackageKind } from '../packages/spec.ts';
import type { RuntimeVersion } from '../packages/workshop.ts';
import type { Transport } from './transport.ts';

export interface Watching {
  signal?: AbortSignal;
  onProgress?(line: string): void;
}

export function packagesApi(http: Transport) {
  /** Always as events, since an install can take longer than fetch waits for a silent reply. */
  async function change(
    verb: PackageVerb,
    json: PackageRequest,
    { signal, onProgress }: Watching = {},
  ): Promise<PackagesChanged> {
    const options = { json, signal, headers: { accept: 'application/x-ndjson' } };
    const changed: PackagesChanged = { packages: [] };
    for await (const event of http.events<PackageEvent>(`/v1/packages/${verb}`, 'done', options)) {
      if (event.type === 'progress') onProgress?.(event.message);
      else changed.packages = event.packages;
    }
    return changed;
  }

  return {
    packages: {
      list: (kind?: PackageKind) => http.json<PackageListing>('GET', '/v1/packages', { query: { kind } }),
      outdated: (kind?: PackageKind) =>
        http.json<{ packages: OutdatedPackage[] }>('GET', '/v1/packages/outdated', { query: { kind } }),
      runtimes: () => http.json<{ runtimes: RuntimeVersion[] }>('GET', '/v1/packages/runtimes'),
      missing: (specs: string[]) =>
        http.json<{ missing: string[] }>('POST', '/v1/packages/missing', { json: { specs } }),
      install: (specs: string[], watching?: Watching) => change('install', { specs }, watching),
      update: (specs: string[] | 'all', watching?: Watching) =>
        change('update', specs === 'all' ? { all: true } : { specs }, watching),
      releases: (name: string) =>
        http.json<{ releases: ReleaseChoice[] }>('GET', '/v1/packages/releases', { query: { name } }),
      rollback: (specs: string[], watching?: Watching) => change('rollback', { specs }, watching),
      remove: (specs: string[], watching?: Watching) => change('remove', { specs }, watching),
    },
  };
}
