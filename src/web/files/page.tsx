import { FolderTree } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useShellWords } from '../shell/words.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Page } from '../ui/page.tsx';
import { Browser } from './browser.tsx';
import styles from './files.module.css';
import { usePlace } from './place.ts';
import { Tree } from './tree.tsx';
import { useFileWords } from './words.ts';

export default function FilesPage(): ReactNode {
  const words = useFileWords();
  const { path } = usePlace();
  const [choosing, setChoosing] = useState(false);
  const close = (): void => setChoosing(false);
  const places = (
    <Button icon={FolderTree} small className={styles.places} onClick={() => setChoosing(true)}>
      {words.allPlaces}
    </Button>
  );
  return (
    <Page title={useShellWords().files} actions={places} fill>
      <div className={styles.page}>
        <nav className={styles.side} aria-label={words.allPlaces}>
          <Tree current={path} />
        </nav>
        <Browser />
      </div>
      {choosing && (
        <Dialog title={words.allPlaces} onClose={close}>
          <Tree current={path} onFollow={close} />
        </Dialog>
      )}
    </Page>
  );
}
