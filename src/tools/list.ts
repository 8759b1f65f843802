import type { z } from 'zod';
import { appendFile } from './append-file.ts';
import { delegate } from './delegate.ts';
import { deleteFile } from './delete-file.ts';
import { editFile } from './edit-file.ts';
import { executeCmd } from './execute-cmd.ts';
import { fetchRepo } from './fetch-repo.ts';
import { grepFiles } from './grep-files.ts';
import { listFilesTool } from './list-files.ts';
import { listItems } from './list-items.ts';
import { memorySearch } from './memory-search.ts';
import { moveFile } from './move-file.ts';
import { presentFile } from './present-file.ts';
import { processTool } from './process.ts';
import { project } from './project.ts';
import { readFile } from './read-file.ts';
import { runWithSecret } from './run-with-secret.ts';
import { schedule } from './schedule.ts';
import { skillDelete } from './skill-delete.ts';
import { skillDeps } from './skill-deps.ts';
import { skillRegister } from './skill-register.ts';
import { skillSearch } from './skill-search.ts';
import { webFetch } from './web-fetch.ts';
import { writeFile } from './write-file.ts';

/** A tool in this list is on every surface, unless it is `chatOnly`, and in the client's types. */
export const TOOLS = [
  executeCmd,
  processTool,
  readFile,
  writeFile,
  editFile,
  appendFile,
  listFilesTool,
  grepFiles,
  moveFile,
  deleteFile,
  presentFile,
  memorySearch,
  project,
  listItems,
  skillSearch,
  skillRegister,
  skillDelete,
  skillDeps,
  fetchRepo,
  webFetch,
  runWithSecret,
  delegate,
  schedule,
] as const;

type Named<Name> = Extract<(typeof TOOLS)[number], { name: Name }>;

export type ToolName = (typeof TOOLS)[number]['name'];
export type ToolInput<Name extends ToolName> = z.input<Named<Name>['input']>;
export type ToolOutput<Name extends ToolName> = Awaited<ReturnType<Named<Name>['run']>>;
