import { ArrowUp, FileText, Paperclip, Square, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import type { Draft } from '../../chat/compose.ts';
import { LIMITS } from '../../core/limits.ts';
import { useAction } from '../api.ts';
import { fromDrop } from '../files/upload/picked.ts';
import { useSession } from '../session.tsx';
import { IconButton } from '../ui/button.tsx';
import { Spinner } from '../ui/loading.tsx';
import { toast } from '../ui/toast.tsx';
import { useDrop } from '../ui/use-drop.ts';
import styles from './composer.module.css';
import { useSkillCompletion } from './skill-completion.tsx';
import { attach, unsentAt } from './unsent.ts';
import { useChatWords } from './words.ts';

interface Props {
  /** Under which what is not sent yet is kept. */
  place: string;
  project: string | undefined;
  onSend(draft: Draft): Promise<void>;
  /** While a turn runs. */
  onStop?(): void;
  /** Choices, for its toolbar. */
  children?: ReactNode;
}

// There Enter is the only way to a new line, and the keyboard should not open unasked.
const TOUCH = matchMedia('(pointer: coarse)');

export function Composer({ place, project, onSend, onStop, children }: Props): ReactNode {
  const words = useChatWords();
  const { canWrite } = useSession();
  const picker = useRef<HTMLInputElement>(null);
  const unsent = unsentAt(place);
  const { text, files } = unsent.use();
  const setText = (text: string): void => unsent.set({ ...unsent.get(), text });
  const add = (given: File[]): void =>
    void (attach(unsent, given) || toast(words.tooMany(LIMITS.attachments)));
  const hovering =
    useDrop(
      (dropped) =>
        canWrite && fromDrop(dropped).then((picked) => add(picked.flatMap(({ file }) => file ?? [])), toast),
    ) && canWrite;
  const skills = useSkillCompletion(text, project, setText);

  const sending = useAction(async () => {
    await onSend({ text, attachments: files.flatMap(({ uploaded }) => uploaded ?? []) });
    // More may have been typed or attached meanwhile.
    const now = unsent.get();
    unsent.set({
      text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
      files: now.files.filter((file) => !files.includes(file)),
    });
  });
  const ready = (text.trim() !== '' || files.length > 0) && files.every(({ uploaded }) => uploaded);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (skills.onKey(event)) event.preventDefault();
    else if (event.key === 'Escape') onStop?.();
    else if (event.key === 'Enter' && !event.shiftKey && !TOUCH.matches) {
      event.preventDefault();
      if (ready && !onStop && !sending.isPending) sending.mutate();
    }
  }

  return (
    <div className={styles.composer} data-hovering={hovering}>
      {skills.list}
      {files.length > 0 && (
        <ul className={styles.files}>
          {files.map(({ id, name, uploaded, cancel }) => (
            <li key={id} aria-busy={!uploaded}>
              {uploaded ? <FileText /> : <Spinner />}
              <span className="one-line">{name}</span>
              <IconButton icon={X} label={words.detach(name)} small onClick={cancel} />
            </li>
          ))}
        </ul>
      )}
      <textarea
        aria-label={words.message}
        aria-autocomplete="list"
        {...skills.aria}
        placeholder={hovering ? words.drop : words.placeholder}
        dir="auto"
        rows={2}
        // biome-ignore lint/a11y/noAutofocus: Writing is what this page is for.
        autoFocus={!TOUCH.matches && !project}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          const { files, types } = event.clipboardData;
          // Cells from a spreadsheet come with a picture of themselves.
          if (
            !canWrite ||
            files.length === 0 ||
            (types.includes('text/html') && types.includes('text/plain'))
          )
            return;
          event.preventDefault();
          add([...files]);
        }}
      />
      <div className={styles.toolbar}>
        {canWrite && (
          <IconButton icon={Paperclip} label={words.attach} small onClick={() => picker.current?.click()} />
        )}
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            add([...(target.files ?? [])]);
            target.value = '';
          }}
        />
        <div className={styles.choices}>{children}</div>
        {onStop ? (
          <IconButton icon={Square} label={words.stop} tone="primary" small onClick={onStop} />
        ) : (
          <IconButton
            icon={ArrowUp}
            label={words.send}
            tone="primary"
            small
            disabled={!ready}
            busy={sending.isPending}
            onClick={() => sending.mutate()}
          />
        )}
      </div>
    </div>
  );
}
