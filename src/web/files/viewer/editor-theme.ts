import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const SELECTED = 'color-mix(in srgb, var(--accent) 25%, transparent)';
const CONTROL = {
  padding: 'var(--space-1) var(--space-2)',
  border: '1px solid var(--edge)',
  borderRadius: 'var(--radius)',
  background: 'var(--surface)',
  fontSize: 'inherit',
};

export const THEME = [
  EditorView.theme({
    '&': { height: '100%' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6' },
    '.cm-content': { padding: 'var(--space-3) 0' },
    '.cm-line': { padding: '0 var(--space-3)' },
    '.cm-gutters': { border: 'none', background: 'var(--surface)', color: 'var(--quiet)' },
    '.cm-lineNumbers .cm-gutterElement': { paddingLeft: 'var(--space-3)' },
    '.cm-cursor': { borderLeft: '2px solid var(--accent)' },
    '.cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground': {
      background: SELECTED,
    },
    '.cm-specialChar': { color: 'var(--bad)' },
    '.cm-searchMatch': { background: 'var(--warn-soft)' },
    '.cm-searchMatch-selected': { outline: '1px solid var(--warn)' },
    '.cm-panels': {
      zIndex: '1',
      borderColor: 'var(--line)',
      background: 'var(--sunken)',
      color: 'var(--text)',
    },
    '.cm-button, .cm-button:active, .cm-textfield': CONTROL,
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.heading, tags.strong], fontWeight: '600' },
      { tag: tags.emphasis, fontStyle: 'italic' },
      { tag: [tags.keyword, tags.link, tags.url, tags.heading], color: 'var(--accent)' },
      { tag: [tags.string, tags.monospace], color: 'var(--good)' },
      { tag: [tags.number, tags.bool, tags.null, tags.regexp], color: 'var(--warn)' },
      { tag: [tags.comment, tags.meta, tags.quote], color: 'var(--quiet)' },
      { tag: tags.invalid, color: 'var(--bad)' },
    ]),
  ),
];
