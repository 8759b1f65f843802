// The legacy build also runs on phones that are a few years old.
import { getDocument, type PDFDocumentProxy, PDFWorker } from 'pdfjs-dist/legacy/build/pdf.mjs';
import workerUrl from 'pdfjs-dist/legacy/build/pdf.worker.mjs?worker&url';
import { MIB } from '../../../core/limits.ts';

interface Policies {
  createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string };
}

// Whatever it is given, it gives this one script.
const policy = (window as { trustedTypes?: Policies }).trustedTypes?.createPolicy('pdf-worker', {
  createScriptURL: () => workerUrl,
});

/** What a PDF may leave out: character maps for Chinese, Japanese and Korean, and two fonts of symbols. */
const DATA = import.meta.glob<string>(
  [
    '../../../../node_modules/pdfjs-dist/cmaps/*',
    '../../../../node_modules/pdfjs-dist/standard_fonts/{FoxitSymbol.pfb,FoxitDingbats.pfb,LICENSE_FOXIT}',
  ],
  { query: '?url', import: 'default', eager: true, exhaustive: true },
);

class BinaryDataFactory {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const url = Object.entries(DATA).find(([path]) => path.endsWith(`/${filename}`))?.[1];
    const response = url ? await fetch(url) : undefined;
    if (!response?.ok) throw new Error(`${filename} could not be loaded.`);
    return new Uint8Array(await response.arrayBuffer());
  }
}

/** It has a worker of its own, which ends with `signal`, however busy a bad file keeps it. */
export function openPdf(
  url: string,
  password: string | undefined,
  signal: AbortSignal,
): Promise<PDFDocumentProxy> {
  const port = new Worker(policy?.createScriptURL(workerUrl) ?? workerUrl, { type: 'module' });
  const task = getDocument({
    url,
    password,
    worker: PDFWorker.create({ port }),
    BinaryDataFactory,
    isEvalSupported: false,
    useWasm: false,
    // Only the parts that are looked at are fetched.
    disableStream: true,
    disableAutoFetch: true,
    rangeChunkSize: MIB,
  });
  signal.addEventListener('abort', () => {
    // A worker that answers lets its fonts be taken out of the page first.
    void task.destroy().catch(() => undefined);
    setTimeout(() => port.terminate(), 1000);
  });
  return new Promise((resolve, reject) => {
    port.addEventListener('error', () => reject(new Error('The PDF reader could not be loaded.')));
    task.promise.then(resolve, reject);
  });
}
