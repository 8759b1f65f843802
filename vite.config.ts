import { fileURLToPath } from 'node:url';
import { defineConfig, type Plugin } from 'vite';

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
  worker: { format: 'es', plugins: () => [withJpeg2000()] },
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

/** The PDF worker's policy lets it import nothing, so its decoder for scans in JPEG 2000 is built in. */
function withJpeg2000(): Plugin {
  const lateImport = /await import\(\s*\/\*webpackIgnore: true\*\/\s*\/\*@vite-ignore\*\/\s*path\)/;
  return {
    name: 'with-jpeg-2000',
    transform(code, id) {
      if (!id.includes('/pdf.worker.mjs')) return undefined;
      if (!lateImport.test(code)) this.error('pdf.js now loads its JPEG 2000 decoder in another way.');
      const early = "import * as jpeg2000 from 'pdfjs-dist/wasm/openjpeg_nowasm_fallback.js';";
      return `${early}\n${code.replace(lateImport, 'jpeg2000')}`;
    },
  };
}
