import { ZoomIn, ZoomOut } from 'lucide-react';
import type { PDFDocumentProxy } from 'pdfjs-dist';
import { type CSSProperties, type ReactNode, useEffect, useState } from 'react';
import { LIMITS } from '../../../core/limits.ts';
import { useCommon } from '../../i18n/common.ts';
import { useFormat } from '../../i18n/format.ts';
import { IconButton } from '../../ui/button.tsx';
import { Input } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { Loading } from '../../ui/loading.tsx';
import { Note } from '../../ui/note.tsx';
import { contentUrl } from '../links.ts';
import { nameOf } from '../paths.ts';
import { NoPreview } from './no-preview.tsx';
import { Pane } from './pane.tsx';
import styles from './pdf.module.css';
import { openPdf } from './pdf-library.ts';
import { PdfPage } from './pdf-page.tsx';
import type { ViewerProps } from './props.ts';
import viewer from './viewer.module.css';
import { useViewerWords } from './words.ts';

interface Opened {
  pdf: PDFDocumentProxy;
  /** The first page's width over its height, which stands in for the others' until they are drawn. */
  shape: number;
}

const ZOOM = { least: 0.5, step: 0.5, most: 3 };

export default function Pdf({ path }: ViewerProps): ReactNode {
  const words = useViewerWords();
  const common = useCommon();
  const [attempt, setAttempt] = useState<{ password: string }>();
  const [state, setState] = useState<Opened | 'locked' | 'failed'>();

  useEffect(() => {
    const leaving = new AbortController();
    setState(undefined);
    void openPdf(contentUrl(path), attempt?.password, leaving.signal)
      .then(async (pdf) => {
        const { width, height } = (await pdf.getPage(1)).getViewport({ scale: 1 });
        return { pdf, shape: width / height };
      })
      .catch((error: Error) => (error.name === 'PasswordException' ? 'locked' : 'failed'))
      .then((result) => leaving.signal.aborted || setState(result));
    return () => leaving.abort();
  }, [path, attempt]);

  if (state === 'failed') return <NoPreview path={path} failed />;
  if (typeof state === 'object') return <Pages path={path} {...state} />;
  return (
    <div className={viewer.reading}>
      {state === 'locked' ? (
        <Form
          submit={words.pdf.open}
          onSubmit={async (fields) => setAttempt({ password: fields.text('password') })}
        >
          <Note tone={attempt ? 'bad' : 'plain'}>{attempt ? words.pdf.wrong : words.pdf.locked}</Note>
          <Input label={common.password} name="password" type="password" autoComplete="off" />
        </Form>
      ) : (
        <Loading />
      )}
    </div>
  );
}

function Pages({ path, pdf, shape }: Opened & { path: string }): ReactNode {
  const { pdf: words } = useViewerWords();
  const format = useFormat();
  const [zoom, setZoom] = useState(1);
  const count = Math.min(pdf.numPages, LIMITS.viewedPages);
  return (
    <>
      <div className={viewer.bar}>
        <small>{count < pdf.numPages ? words.somePages(format.number(count)) : words.pages(count)}</small>
        <div className={viewer.actions}>
          <IconButton
            small
            icon={ZoomOut}
            label={words.smaller}
            disabled={zoom <= ZOOM.least}
            onClick={() => setZoom(zoom - ZOOM.step)}
          />
          <small>{format.percent(zoom)}</small>
          <IconButton
            small
            icon={ZoomIn}
            label={words.larger}
            disabled={zoom >= ZOOM.most}
            onClick={() => setZoom(zoom + ZOOM.step)}
          />
        </div>
      </div>
      <Pane label={nameOf(path)} className={styles.pages} style={{ '--zoom': zoom } as CSSProperties}>
        {Array.from({ length: count }, (_, at) => (
          <PdfPage key={at} pdf={pdf} number={at + 1} shape={shape} />
        ))}
      </Pane>
    </>
  );
}
