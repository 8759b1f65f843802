import { HOME } from './paths.ts';
import type { Area, View } from './view.ts';

/** In the sandbox of an isolated delegation. */
export const INPUTS = `${HOME}/inputs`;
export const OUTPUTS = `${HOME}/outputs`;

/** How much of its user's namespace a sandbox has, from least to most. */
export const WORKSPACES = ['none', 'ro', 'rw'] as const;
export type Workspace = (typeof WORKSPACES)[number];

// The same for everybody, so they give nothing of the user's away.
const COMMON = ['docs', 'skills:builtin', 'skills:shared'];

/** A user's view, as one of their sandboxes has it. Its disk is its own. */
export function sandboxView(view: View, sandboxId: string, workspace: Workspace, inputs?: string): View {
  return view.flatMap((area): Area | Area[] => {
    if (area.kind === 'container') {
      const disk = { ...area, id: `disk:${sandboxId}` };
      if (!inputs) return disk;
      return [
        disk,
        { kind: 'mount', id: `inputs:${sandboxId}`, at: INPUTS, source: inputs, writable: false },
      ];
    }
    if (workspace === 'none') return COMMON.includes(area.id) ? area : [];
    return workspace === 'ro' ? { ...area, writable: false } : area;
  });
}
