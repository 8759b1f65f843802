import { Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { toast } from '../../ui/toast.tsx';
import { useDrop } from '../../ui/use-drop.ts';
import type { Listing } from '../listing.ts';
import { childOf, freeName } from '../paths.ts';
import { useUpload } from './panel.tsx';
import { fromDrop, type Picked } from './picked.ts';
import styles from './upload.module.css';
import { useUploadWords } from './words.ts';

type Choice = 'skip' | 'replace' | 'keepBoth';

interface Clash {
  picked: Picked[];
  names: Set<string>;
}

const NAMES_SHOWN = 5;

/** Takes what is chosen or dropped into a folder, and asks about the names that are taken. */
export function useIntake(folder: Listing): { take(picked: Picked[]): void; element: ReactNode } {
  const words = useUploadWords();
  const upload = useUpload();
  const [clash, setClash] = useState<Clash>();
  const present = (): Set<string> => new Set(folder.entries.map(({ name }) => name));

  function start({ picked, names }: Clash, choice: Choice): void {
    setClash(undefined);
    const taken = new Set([...present(), ...picked.map((each) => each.names[0])]);
    const renamed = new Map<string, string>();
    const jobs = picked.flatMap(({ names: [top, ...below], file }) => {
      if (names.has(top) && choice === 'skip') return [];
      if (names.has(top) && choice === 'keepBoth' && !renamed.has(top)) {
        const free = freeName(top, taken, below.length > 0 || !file);
        renamed.set(top, free);
        taken.add(free);
      }
      const path = childOf(folder.path, [renamed.get(top) ?? top, ...below].join('/'));
      return [{ path, file, replace: names.has(top) && choice === 'replace' }];
    });
    if (jobs.length > 0) upload(jobs);
  }

  function take(picked: Picked[]): void {
    const taken = present();
    const names = new Set(picked.map((each) => each.names[0]).filter((name) => taken.has(name)));
    if (names.size > 0) setClash({ picked, names });
    else start({ picked, names }, 'skip');
  }

  const hovering = useDrop((dropped) => folder.writable && fromDrop(dropped).then(take, toast));
  const hasFolder = clash?.picked.some(({ names }) => names.length > 1 && clash.names.has(names[0]));
  const element = (
    <>
      {hovering && (
        <div className={styles.drop}>
          <Upload />
          {folder.writable ? words.drop : words.noDrop}
        </div>
      )}
      {clash && (
        <Dialog
          title={words.clash(clash.names.size)}
          description={hasFolder ? words.replacesInFolders : words.replaces}
          onClose={() => setClash(undefined)}
        >
          <ul>
            {[...clash.names].slice(0, NAMES_SHOWN).map((name) => (
              <li key={name}>{name}</li>
            ))}
            {clash.names.size > NAMES_SHOWN && <li>…</li>}
          </ul>
          <div className={styles.choices}>
            <Button onClick={() => start(clash, 'skip')}>{words.skip}</Button>
            <Button tone="danger" onClick={() => start(clash, 'replace')}>
              {words.replace}
            </Button>
            <Button tone="primary" onClick={() => start(clash, 'keepBoth')}>
              {words.keepBoth}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
  return { take, element };
}
