import type { ReactNode } from 'react';
import type { Project } from '../../sharing/projects.ts';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { Input, TextArea } from '../ui/field.tsx';
import { Badge } from '../ui/note.tsx';
import { useProjectWords } from './words.ts';

/** Whose it is, and what the reader may do in it. */
export function Standing({ project: { owner, access } }: { project: Project }): ReactNode {
  const [words, common] = [useProjectWords(), useCommon()];
  const { user, canWrite } = useSession();
  const own = owner === user.username;
  const writes = canWrite && access === 'write';
  return (
    <>
      <Badge tone={own ? 'accent' : 'plain'}>{own ? words.yours : words.ownedBy(owner)}</Badge>{' '}
      {!(own && writes) && (
        <Badge tone={writes ? 'good' : 'warn'}>{writes ? common.access.write : common.readOnly}</Badge>
      )}
    </>
  );
}

export function ProjectFields({ project }: { project?: Project }): ReactNode {
  const [words, common] = [useProjectWords(), useCommon()];
  return (
    <>
      <Input label={common.name} name="name" defaultValue={project?.name} autoComplete="off" />
      <TextArea
        label={words.description}
        name="description"
        defaultValue={project?.description}
        maxLength={2000}
        optional
      />
    </>
  );
}
