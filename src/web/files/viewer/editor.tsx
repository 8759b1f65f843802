import { search, searchKeymap } from '@codemirror/search';
import { Annotation, Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { minimalSetup } from 'codemirror';
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { STYLE_NONCE } from '../../styles/nonce.ts';
import { nameOf } from '../paths.ts';
import { THEME } from './editor-theme.ts';
import { useEditorPhrases } from './editor-words.ts';
import { extensionOf } from './kinds.ts';
import styles from './viewer.module.css';

interface Props {
  path: string;
  text: string;
  readOnly: boolean;
  onChange(text: string): void;
}

const fromOutside = Annotation.define<boolean>();
const settings = new Compartment();

/** Tab is left to the browser, so that a keyboard can leave. */
export default function Editor({ path, text, readOnly, onChange }: Props): ReactNode {
  const phrases = useEditorPhrases();
  const box = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const [syntax, setSyntax] = useState<Extension>([]);
  const typed = useEffectEvent(onChange);

  useLayoutEffect(() => {
    const made = new EditorView({
      parent: box.current ?? undefined,
      extensions: [
        minimalSetup,
        lineNumbers(),
        search({ top: true }),
        keymap.of(searchKeymap),
        EditorView.lineWrapping,
        EditorView.cspNonce.of(STYLE_NONCE),
        THEME,
        settings.of([]),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((each) => each.docChanged && !each.annotation(fromOutside)))
            typed(state.doc.toString());
        }),
      ],
    });
    view.current = made;
    return () => made.destroy();
  }, []);

  useLayoutEffect(() => {
    const shown = view.current?.state.doc.toString();
    if (shown === undefined || shown === text) return;
    // Undo is for what the person typed.
    const annotations = [fromOutside.of(true), Transaction.addToHistory.of(false)];
    view.current?.dispatch({ changes: changeBetween(shown, text), annotations });
  }, [text]);

  useLayoutEffect(() => {
    view.current?.dispatch({
      effects: settings.reconfigure([
        syntax,
        EditorState.phrases.of(phrases),
        EditorState.readOnly.of(readOnly),
        EditorView.editable.of(!readOnly),
        EditorView.contentAttributes.of({ 'aria-label': nameOf(path), tabindex: '0' }),
      ]),
    });
  }, [syntax, phrases, readOnly, path]);

  useEffect(() => {
    // The text can be edited without its colours.
    syntaxOf(extensionOf(path)).then(setSyntax, () => undefined);
  }, [path]);

  return <div ref={box} className={styles.editor} />;
}

/** Only what differs, so that the cursor and the scroll stay where they are. */
function changeBetween(before: string, after: string): { from: number; to: number; insert: string } {
  const most = Math.min(before.length, after.length);
  let from = 0;
  while (from < most && before[from] === after[from]) from++;
  let tail = 0;
  while (tail < most - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

async function syntaxOf(extension: string): Promise<Extension> {
  if (/^(md|markdown)$/.test(extension)) return (await import('@codemirror/lang-markdown')).markdown();
  if (extension === 'py') return (await import('@codemirror/lang-python')).python();
  if (extension === 'json') return (await import('@codemirror/lang-json')).json();
  if (!/^[cm]?[jt]sx?$/.test(extension)) return [];
  const { javascript } = await import('@codemirror/lang-javascript');
  return javascript({ typescript: extension.includes('t'), jsx: extension.endsWith('x') });
}
