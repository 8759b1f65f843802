import type { View } from './view.ts';

/** How much of its user's namespace a sandbox has, from least to most. */
export const WORKSPACES = ['none', 'ro', 'rw'] as const;
export type Workspace = (typeof WORKSPACES)[number];

// The same for everybody, so they give nothing of the user's away.
const COMMON = ['docs', 'skills:builtin', 'skills:shared'];

/** A user's view, as one of their sandboxes has it. Its disk is its own. */
export function sandboxView(view: View, sandboxId: string, workspace: Workspace): View {
  return view.flatMap((area) => {
    if (area.kind === 'container') return { ...area, id: `disk:${sandboxId}` };
    if (workspace === 'none') return COMMON.includes(area.id) ? area : [];
    return workspace === 'ro' ? { ...area, writable: false } : area;
  });
}
