import {
  Download,
  Eye,
  EyeOff,
  FilePlus,
  FileUp,
  FolderPlus,
  FolderUp,
  History,
  Plus,
  Trash2,
  Upload,
} from 'lucide-react';
import { type ChangeEvent, type ReactNode, useRef, useState } from 'react';
import { useLocation } from 'wouter';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Input } from '../ui/field.tsx';
import { Actions, Menu } from '../ui/menu.tsx';
import { Refusal } from '../ui/problem.tsx';
import { NameDialog } from './dialogs.tsx';
import { download } from './download.ts';
import styles from './files.module.css';
import type { Listing } from './listing.ts';
import { useNames } from './names.ts';
import { hiddenFiles } from './order.ts';
import { usePastWords } from './past/words.ts';
import { childOf } from './paths.ts';
import { hrefOf, usePlace } from './place.ts';
import { fromInput, type Picked } from './upload/picked.ts';
import { useFileWords } from './words.ts';

interface Props {
  folder: Listing;
  onUpload(picked: Picked[]): void;
  onHistory(): void;
}

export function Toolbar({ folder, onUpload, onHistory }: Props): ReactNode {
  const [words, past, common, nameFor] = [useFileWords(), usePastWords(), useCommon(), useNames()];
  const { path, area, writable, entries } = folder;
  const { search } = usePlace();
  const [, navigate] = useLocation();
  const [making, setMaking] = useState<'newFolder' | 'newFile'>();
  const [files, folders] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const showsHidden = hiddenFiles.use() === 'show';

  function picked({ target }: ChangeEvent<HTMLInputElement>): void {
    onUpload(fromInput(target));
    // Or the same file could not be chosen twice.
    target.value = '';
  }

  async function make(name: string): Promise<void> {
    if (entries.some((entry) => entry.name === name)) throw new Refusal(words.taken(words.quoted(name)));
    if (making === 'newFolder') await berth.files.makeFolder(childOf(path, name));
    else {
      const made = await berth.files.upload(childOf(path, name), '', { headers: { 'if-none-match': '*' } });
      navigate(hrefOf(made.path));
    }
  }

  return (
    <div className={styles.toolbar}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const text = String(new FormData(event.currentTarget).get('search')).trim();
          navigate(hrefOf(path, text ? { search: text } : {}));
        }}
      >
        <Input
          key={search}
          type="search"
          name="search"
          label={common.search}
          placeholder={common.search}
          defaultValue={search}
          maxLength={255}
          bare
          verbatim
          autoFocus={search !== ''}
          onChange={({ target }) => search && !target.value && navigate(hrefOf(path))}
        />
      </form>
      {writable && (
        <>
          <Menu
            items={[
              { label: words.newFolder, icon: FolderPlus, onSelect: () => setMaking('newFolder') },
              { label: words.newFile, icon: FilePlus, onSelect: () => setMaking('newFile') },
            ]}
          >
            <Button icon={Plus} className={styles.shrinks}>
              <span>{words.new}</span>
            </Button>
          </Menu>
          <Menu
            items={[
              { label: words.uploadFiles, icon: FileUp, onSelect: () => files.current?.click() },
              { label: words.uploadFolder, icon: FolderUp, onSelect: () => folders.current?.click() },
            ]}
          >
            <Button icon={Upload} tone="primary" className={styles.shrinks}>
              <span>{words.upload}</span>
            </Button>
          </Menu>
          <input ref={files} type="file" multiple hidden aria-label={words.uploadFiles} onChange={picked} />
          <input
            ref={folders}
            type="file"
            hidden
            aria-label={words.uploadFolder}
            onChange={picked}
            {...{ webkitdirectory: '' }}
          />
        </>
      )}
      {area.kind === 'memory' && <IconButton icon={History} label={words.history} onClick={onHistory} />}
      {area.has_snapshots && (
        <Button
          icon={History}
          tone="ghost"
          className={styles.shrinks}
          onClick={() => navigate(hrefOf(path, { snapshot: 'latest' }))}
        >
          <span>{past.earlier}</span>
        </Button>
      )}
      {area.has_trash && (
        <Button
          icon={Trash2}
          tone="ghost"
          className={styles.shrinks}
          onClick={() => navigate(hrefOf(area.path, { trash: '1' }))}
        >
          <span>{words.trash}</span>
        </Button>
      )}
      <Actions
        name={nameFor(path)}
        items={[
          { label: words.zip, icon: Download, onSelect: () => download({ path, type: 'directory' }) },
          {
            label: showsHidden ? words.hideHidden : words.showHidden,
            icon: showsHidden ? EyeOff : Eye,
            onSelect: () => hiddenFiles.set(showsHidden ? 'hide' : 'show'),
          },
        ]}
      />
      {making && (
        <NameDialog
          title={words[making]}
          submit={words.create}
          name={making === 'newFile' ? words.untitled : ''}
          onSubmit={make}
          onClose={() => setMaking(undefined)}
        />
      )}
    </div>
  );
}
