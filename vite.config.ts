import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  root: 'src/web',
  logLevel: 'warn',
  resolve: {
    alias: {
      // Its build for browsers decodes through innerHTML, which the page's policy forbids.
      'decode-named-character-reference': fileURLToPath(
        import.meta.resolve('decode-named-character-reference'),
      ),
    },
  },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The policy allows no data: fonts or scripts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // The editor, the terminal and the PDF reader are large, and load only when they are used.
    chunkSizeWarningLimit: 1500,
    // Libraries mark themselves "use client" for server rendering, which this app has none of.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: 'licences.md' },
  },
});
