import { execa } from 'execa';

export async function docker(...args: string[]): Promise<string> {
  return (await execa('docker', args)).stdout;
}

/** A command line that runs as root, which the tests need for another uid and for a second engine. */
export function asRoot(command: string[]): [string, string[]] {
  return process.getuid?.() === 0 ? ['env', command] : ['sudo', ['-n', '-E', 'env', ...command]];
}

export async function labelled(kind: 'container' | 'network', installation: string): Promise<string[]> {
  const all = kind === 'container' ? ['--all'] : [];
  const ids = await docker(
    kind,
    'ls',
    '--quiet',
    ...all,
    `--filter=label=berth.installation=${installation}`,
  );
  return ids.split('\n').filter(Boolean);
}

/** Runs nft on the engine's host. */
export function nft(image: string, script: string): Promise<string> {
  const flags = ['--rm', '--pull=never', '--network=host', '--cap-add=NET_ADMIN', '--user=0'];
  return docker('run', ...flags, image, 'nft', script);
}
