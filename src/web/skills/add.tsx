import { type ReactNode, useEffect, useState } from 'react';
import { useLocation } from 'wouter';
import { LIMITS } from '../../core/limits.ts';
import type { InstalledSkill } from '../../skills/installer.ts';
import { berth, queries } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Checkbox, Input, Select } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { Refusal } from '../ui/problem.tsx';
import { toast } from '../ui/toast.tsx';
import styles from './skills.module.css';
import { skillLink } from './skills.ts';
import { useSkillWords } from './words.ts';

export function AddSkill({ dropped, onClose }: { dropped: File | undefined; onClose(): void }): ReactNode {
  const [words, common, format] = [useSkillWords(), useCommon(), useFormat()];
  const { isAdmin } = useSession();
  const [, navigate] = useLocation();
  const [from, setFrom] = useState('zip');
  const [file, setFile] = useState(dropped);
  useEffect(() => {
    if (!dropped) return;
    setFrom('zip');
    setFile(dropped);
  }, [dropped]);

  /** The picker shows a dropped file as if it had been picked. */
  function showFile(input: HTMLInputElement | null): void {
    if (!input || !file || input.files?.[0] === file) return;
    const transfer = new DataTransfer();
    transfer.items.add(file);
    input.files = transfer.files;
  }

  function install({ text, has }: Fields): Promise<InstalledSkill> {
    const given = (name: string): string | undefined => text(name).trim() || undefined;
    const options = { scope: has('everybody') ? 'global' : 'mine', folder: given('folder') } as const;
    if (from === 'git') return berth.skills.addFromGit(text('url').trim(), { ...options, ref: given('ref') });
    if (!file || !/\.(zip|skill)$/i.test(file.name)) throw new Refusal(words.notZip);
    if (file.size > LIMITS.skillZipBytes)
      throw new Refusal(words.tooLarge(format.bytes(LIMITS.skillZipBytes)));
    return berth.skills.upload(file, { ...options, name: file.name });
  }

  async function add(fields: Fields): Promise<void> {
    const skill = await install(fields);
    await queries.invalidateQueries({ queryKey: ['skills'] });
    toast(skill.replaced ? words.replaced(skill.id) : words.added(skill.id));
    navigate(skillLink(skill));
  }

  return (
    <FormDialog
      title={words.add}
      description={words.addLead}
      submit={common.add}
      onSubmit={add}
      onClose={onClose}
    >
      <Select
        label={words.from}
        options={words.sources}
        value={from}
        onChange={({ target }) => setFrom(target.value)}
      />
      {from === 'zip' ? (
        <Input
          key="zip"
          ref={showFile}
          label={words.file}
          hint={words.fileHint}
          className={styles.picker}
          type="file"
          accept=".zip,.skill"
          onChange={({ target }) => setFile(target.files?.[0])}
        />
      ) : (
        <>
          <Input label={words.address} hint={words.addressHint} name="url" verbatim />
          <Input label={words.ref} name="ref" optional verbatim />
        </>
      )}
      <Input label={words.folder} hint={words.folderHint} name="folder" optional verbatim />
      {isAdmin && <Checkbox label={words.forEverybody} name="everybody" />}
    </FormDialog>
  );
}
