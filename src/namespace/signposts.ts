/** What the shell finds in the folders that it cannot write to. A bare "Read-only" would invite sudo. */
export const SIGNPOSTS = {
  shared: `# Shared folders

Each folder here was shared with you by an admin, to read or to write. Nothing can be made at this level: work
inside one of the folders, or ask an admin for a new one.
`,
  projects: `# Projects

Projects lie at projects/{owner}/{slug}. Nothing can be made at these two levels: use the \`project\` tool to create
or share one.
`,
  skills: `# Skills

Skills lie in skills/builtin, skills/shared and the folder with your username. All of them are read-only: to change
one, work on a copy in your home.
`,
  'user-memory': memory('user-memory', 'Your private notes'),
  'shared-memory': memory('shared-memory', 'The notes that members share'),
} as const;

function memory(root: string, what: string): string {
  return `# ${root}

${what} are in a database, so the shell cannot see or change them, with or without sudo.

Use the file tools on paths such as ${root}/index.md: read_file, write_file, append_file, edit_file, list_files,
grep_files, move_file and delete_file. To find a note by its words, use memory_search.
`;
}
