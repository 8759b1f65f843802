import { useQuery } from '@tanstack/react-query';
import {
  BookOpen,
  Brain,
  File,
  FileArchive,
  FileAudio,
  FileImage,
  FileSpreadsheet,
  FileSymlink,
  FileText,
  FileVideo,
  Folder,
  HardDrive,
  House,
  Layers,
  type LucideIcon,
  NotebookTabs,
  Sparkles,
  Users,
} from 'lucide-react';
import { useCallback } from 'react';
import { berth } from '../api.ts';
import type { FolderEntry } from './listing.ts';
import { nameOf } from './paths.ts';
import { useFileWords } from './words.ts';

const PLACE_ICONS = new Map([
  ['~', House],
  ['shared', Users],
  ['projects', Layers],
  ['user-memory', Brain],
  ['shared-memory', NotebookTabs],
  ['skills', Sparkles],
  ['docs', BookOpen],
  ['/', HardDrive],
]);

/** The tops of the tree, in its order. */
export const PLACES = [...PLACE_ICONS.keys()];

const KINDS: [RegExp, LucideIcon][] = [
  [/\.(png|jpe?g|gif|webp|avif|heic|svg)$/i, FileImage],
  [/\.(mp3|wav|ogg|flac|m4a|opus)$/i, FileAudio],
  [/\.(mp4|mov|mkv|webm)$/i, FileVideo],
  [/\.([ct]sv|xlsx?|ods)$/i, FileSpreadsheet],
  [/\.(zip|tar|t?gz|xz|7z|zst)$/i, FileArchive],
  [/\.(md|txt|pdf|docx?|odt)$/i, FileText],
];

export function iconOf(path: string, type: FolderEntry['type']): LucideIcon {
  if (type === 'directory') return PLACE_ICONS.get(path) ?? Folder;
  return type === 'symlink' ? FileSymlink : (KINDS.find(([kind]) => kind.test(path))?.[1] ?? File);
}

/** Gives what a person calls a path: the name of its place or its project, or else its own. */
export function useNames(): (path: string) => string {
  const { places } = useFileWords();
  const { data } = useQuery({
    queryKey: ['files', 'project names'],
    queryFn: () => berth.projects.list(),
    staleTime: 10_000,
  });
  return useCallback(
    (path) =>
      Object.entries(places).find(([place]) => place === path)?.[1] ??
      data?.projects.find((project) => project.path === path)?.name ??
      nameOf(path),
    [places, data],
  );
}
