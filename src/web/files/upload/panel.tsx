import type { ReactNode } from 'react';
import { isApiError } from '../../../client/index.ts';
import { useCommon } from '../../i18n/common.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { Note } from '../../ui/note.tsx';
import { ProblemText } from '../../ui/problem.tsx';
import { toast } from '../../ui/toast.tsx';
import { nameOf } from '../paths.ts';
import { type Batch, batches, dismiss, type Job, upload } from './batches.ts';
import styles from './upload.module.css';
import { useUploadWords } from './words.ts';

const FAILURES_SHOWN = 3;

export function Uploads(): ReactNode {
  const all = batches.use();
  if (all.length === 0) return null;
  return (
    <div className={styles.panel}>
      {all.map((batch) =>
        batch.running ? <Progress key={batch.id} batch={batch} /> : <Failures key={batch.id} batch={batch} />,
      )}
    </div>
  );
}

/** Starts a batch. Its end is told in a toast, since the person may be on another page by then. */
export function useUpload(): (jobs: Job[]) => void {
  const words = useUploadWords();
  return (jobs) =>
    void upload(jobs).then((sent) =>
      toast(sent === jobs.length ? words.uploaded(sent) : words.partly(sent, jobs.length)),
    );
}

function Progress({ batch }: { batch: Batch }): ReactNode {
  const [words, common, format] = [useUploadWords(), useCommon(), useFormat()];
  const { count, bytes, sentCount, sentBytes, cancel } = batch;
  const label = words.uploading(Math.min(sentCount + 1, count), count);
  return (
    <div className={styles.progress}>
      <div>
        <b>{label}</b>{' '}
        <small>
          {format.bytes(sentBytes)} / {format.bytes(bytes)}
        </small>
        {/* Each file counts for a byte more, so that empty ones move it too. */}
        <progress aria-label={label} value={sentBytes + sentCount} max={bytes + count} />
      </div>
      <Button small onClick={cancel}>
        {common.cancel}
      </Button>
    </div>
  );
}

function Failures({ batch }: { batch: Batch }): ReactNode {
  const [words, common, start] = [useUploadWords(), useCommon(), useUpload()];
  const { failures } = batch;
  function retry(): void {
    dismiss(batch);
    start(failures.map(({ job }) => job));
  }
  const actions = (
    <div className="cluster">
      <Button small onClick={retry}>
        {common.retry}
      </Button>
      <Button small onClick={() => dismiss(batch)}>
        {common.close}
      </Button>
    </div>
  );
  return (
    <Note tone="bad" action={actions}>
      <b>{words.failed(failures.length)}</b>
      {failures.slice(0, FAILURES_SHOWN).map(({ job, error }) => (
        <div key={job.path}>
          {nameOf(job.path)} ·{' '}
          {isApiError(error, 'precondition_failed') ? words.appeared : <ProblemText error={error} />}
        </div>
      ))}
    </Note>
  );
}
