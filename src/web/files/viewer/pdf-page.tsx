import { type PDFDocumentProxy, type PDFPageProxy, TextLayer } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { memo, type ReactNode, useEffect, useRef, useState } from 'react';
import styles from './pdf.module.css';
import { useViewerWords } from './words.ts';

/** A phone refuses a canvas of much more. */
const MOST_PIXELS = 8_000_000;

interface Props {
  pdf: PDFDocumentProxy;
  number: number;
  shape: number;
}

/** It is drawn while it is near the screen, and gives its memory back afterwards. */
export const PdfPage = memo(function PdfPage({ pdf, number, shape }: Props): ReactNode {
  const { pdf: words } = useViewerWords();
  const sheet = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  const [ownShape, setOwnShape] = useState(shape);
  const [failed, setFailed] = useState(false);

  useEffect(() => {
    const element = sheet.current;
    if (!element) return;
    const sizes = new ResizeObserver(() => setWidth(element.clientWidth));
    const sight = new IntersectionObserver(
      (entries) => {
        if (entries.at(-1)?.isIntersecting) return sizes.observe(element);
        sizes.disconnect();
        setWidth(0);
      },
      { root: element.parentElement, rootMargin: '100%' },
    );
    sight.observe(element);
    return () => {
      sight.disconnect();
      sizes.disconnect();
    };
  }, []);

  useEffect(() => {
    const element = sheet.current;
    if (!element || width === 0) return;
    const leaving = new AbortController();
    setFailed(false);
    pdf
      .getPage(number)
      .then((page) => {
        const natural = page.getViewport({ scale: 1 });
        setOwnShape(natural.width / natural.height);
        return draw(page, width / natural.width, element, leaving.signal);
      })
      .catch(() => leaving.signal.aborted || setFailed(true));
    return () => leaving.abort();
  }, [pdf, number, width]);

  return (
    <figure
      ref={sheet}
      className={styles.sheet}
      style={{ aspectRatio: ownShape }}
      aria-label={words.page(number)}
    >
      {failed && <p>{words.badPage}</p>}
    </figure>
  );
});

async function draw(
  page: PDFPageProxy,
  scale: number,
  sheet: HTMLElement,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const viewport = page.getViewport({ scale });
  const density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (viewport.width * viewport.height)));
  const canvas = document.createElement('canvas');
  canvas.width = viewport.width * density;
  canvas.height = viewport.height * density;
  const container = document.createElement('div');
  container.style.setProperty('--total-scale-factor', String(scale * viewport.userUnit));
  sheet.append(canvas, container);

  const picture = page.render({ canvas, viewport: page.getViewport({ scale: scale * density }) });
  // Unseen text over the picture, to select, to search and to read aloud.
  const text = new TextLayer({ textContentSource: page.streamTextContent(), container, viewport });
  signal.addEventListener('abort', () => {
    picture.cancel();
    text.cancel();
    canvas.width = 0;
    canvas.remove();
    container.remove();
    page.cleanup();
  });
  await Promise.all([picture.promise, text.render()]);
}
