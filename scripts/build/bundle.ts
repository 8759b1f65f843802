import { build } from 'vite';
import { packagePath } from '../../src/core/package.ts';

// Native, or loaded only on first use, so bundling them would gain nothing.
const LEFT_OUT = [
  '@ai-sdk/anthropic',
  '@ai-sdk/openai-compatible',
  '@modelcontextprotocol/client',
  '@modelcontextprotocol/server',
  '@node-rs/argon2',
  'better-sqlite3',
  'html-to-text',
  'prom-client',
  'tar',
  'undici',
  'ws',
  'xz-decompress',
  // These find their own files at run time.
  'pino',
  'pino-pretty',
];

/** Replaces the compiled `berth` with a bundle, which starts in under half the time of its hundreds of modules. */
export async function bundleCli(): Promise<void> {
  await build({
    configFile: false,
    root: packagePath(''),
    logLevel: 'warn',
    ssr: { noExternal: true, external: LEFT_OUT },
    build: {
      ssr: true,
      target: 'node20',
      // Flat, and as deep as the modules, since they find the package and their workers by their own address.
      outDir: 'dist/cli',
      assetsDir: '',
      emptyOutDir: false,
      license: { fileName: 'licences.md' },
      rolldownOptions: {
        input: ['src/cli/main.ts', 'src/files/text/replace-worker.ts', 'src/tools/fetch/readable-worker.ts'],
      },
    },
  });
}
