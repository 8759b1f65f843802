import { createContext, isValidElement, memo, type ReactNode, use, useState } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Link } from 'wouter';
import { LIMITS } from '../../core/limits.ts';
import { contentUrl, fileLink } from '../files/links.ts';
import { kindOf } from '../files/viewer/kinds.ts';
import { Code } from './code.tsx';
import styles from './markdown.module.css';
import { pathIn, targetOf } from './markdown-links.ts';
import { Boundary } from './problem.tsx';

const Base = createContext('~');
const InLink = createContext(false);
const PLUGINS = [remarkGfm];

const COMPONENTS: Components = {
  a: ({ href, children }) => <Anchor address={href}>{children}</Anchor>,

  img: function Picture({ src, alt = '' }) {
    const target = targetOf(src, use(Base));
    const [failed, setFailed] = useState<string>();
    if (target && 'path' in target && kindOf(target.path) === 'image' && failed !== target.path)
      return (
        <img src={contentUrl(target.path)} alt={alt} loading="lazy" onError={() => setFailed(target.path)} />
      );
    // Loading it would tell another host what its address holds, or read any file in the reader's name.
    return <Anchor address={src}>{alt || src}</Anchor>;
  },

  code: function Inline({ children }) {
    const path = pathIn(String(children), use(Base));
    const code = <code>{children}</code>;
    return path && !use(InLink) ? <Link href={fileLink(path)}>{code}</Link> : code;
  },

  pre: ({ children }) => (
    <Code
      text={String(
        (isValidElement<{ children?: string }>(children) && children.props.children) || '',
      ).replace(/\n$/, '')}
      copy
    />
  ),

  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: Without it, a keyboard cannot scroll this in every browser.
    <div className={styles.table} tabIndex={0}>
      <table>{children}</table>
    </div>
  ),

  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** For anybody's text: HTML in it stays text, and nothing loads from another host. `base` is its folder. */
export const Markdown = memo(function Markdown({
  text,
  base = '~',
}: {
  text: string;
  base?: string;
}): ReactNode {
  if (text.length > LIMITS.viewedMarkdownCharacters) return <Code text={text} />;
  return (
    <div className={styles.markdown} dir="auto">
      <Base value={base}>
        {/* Text that is nested thousands deep overflows the parser's stack. */}
        <Boundary fallback={<Code text={text} />}>
          {/* The components above judge each address. */}
          <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={(address) => address}>
            {text}
          </ReactMarkdown>
        </Boundary>
      </Base>
    </div>
  );
});

function Anchor({ address, children }: { address: string | undefined; children: ReactNode }): ReactNode {
  const target = targetOf(address, use(Base));
  if (!target || use(InLink)) return children;
  const inside = <InLink value>{children}</InLink>;
  if ('path' in target) return <Link href={fileLink(target.path)}>{inside}</Link>;
  return (
    <a href={target.web} title={target.web} target="_blank" rel="noreferrer">
      {inside}
    </a>
  );
}
