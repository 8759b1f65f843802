import { Download, FileText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Attachment } from '../../client/index.ts';
import { contentUrl, fileLink } from '../files/links.ts';
import { kindOf } from '../files/viewer/kinds.ts';
import { useCommon } from '../i18n/common.ts';
import { useFormat } from '../i18n/format.ts';
import { IconButton } from '../ui/button.tsx';
import styles from './cards.module.css';

/** A file that was attached, or that the assistant hands over. */
export function FileCard({ file: { name, path, size } }: { file: Attachment }): ReactNode {
  const [common, format] = [useCommon(), useFormat()];
  // It may have been deleted since, or be of a kind that this browser cannot draw.
  const [drawable, setDrawable] = useState(kindOf(path) === 'image');
  return (
    <div className={styles.file}>
      {drawable && <img src={contentUrl(path)} alt="" loading="lazy" onError={() => setDrawable(false)} />}
      <div className={styles.caption}>
        <FileText />
        <Link href={fileLink(path)} className="one-line">
          {name}
        </Link>
        <small>{format.bytes(size)}</small>
        <IconButton asChild icon={Download} label={`${common.download} ${name}`} small>
          {/* biome-ignore lint/a11y/useAnchorContent: The button gives it its icon and its label. */}
          <a href={contentUrl(path)} download />
        </IconButton>
      </div>
    </div>
  );
}
