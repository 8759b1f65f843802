import { Plus, Tags, Undo2, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { InstalledTool } from '../../../packages/github/tools.ts';
import { berth } from '../../api.ts';
import { Button } from '../../ui/button.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Actions, type MenuItem } from '../../ui/menu.tsx';
import { Badge } from '../../ui/note.tsx';
import { Section } from '../../ui/page.tsx';
import { specOf, useChange } from './changes.tsx';
import { useRemoval } from './installed.tsx';
import { ReleasePicker } from './release-picker.tsx';
import { useToolWords } from './tool-words.ts';

/** The box's tools from GitHub releases, which everybody has and an admin changes. */
export function Tools({ tools, manages }: { tools: InstalledTool[]; manages: boolean }): ReactNode {
  const words = useToolWords();
  const change = useChange();
  const removal = useRemoval();
  const [picking, setPicking] = useState<{ name?: string }>();
  if (!manages && tools.length === 0) return null;
  const rollback = (tool: InstalledTool, tag: string): MenuItem => ({
    label: words.rollback(tag),
    icon: Undo2,
    onSelect: () =>
      change(words.rollingBack(tool.name), (watching) => berth.packages.rollback([specOf(tool)], watching)),
  });
  const add = manages && (
    <Button icon={Plus} small onClick={() => setPicking({})}>
      {words.add}
    </Button>
  );
  return (
    <Section title={words.title} description={words.lead} actions={add}>
      <List empty={words.none}>
        {tools.map((tool) => (
          <Row
            key={tool.name}
            icon={Wrench}
            title={tool.name}
            badges={
              <>
                {tool.pinned && <Badge>{words.pinned}</Badge>}
                {tool.prerelease && <Badge tone="accent">{words.prerelease}</Badge>}
                {!tool.verified_by && <Badge tone="warn">{words.unverified}</Badge>}
              </>
            }
            detail={
              <>
                {tool.version} · <code>{tool.commands.join(', ')}</code>
              </>
            }
          >
            {manages && (
              <Actions
                name={tool.name}
                items={[
                  { label: words.choose, icon: Tags, onSelect: () => setPicking(tool) },
                  tool.previous !== null && rollback(tool, tool.previous),
                  removal(tool),
                ]}
              />
            )}
          </Row>
        ))}
      </List>
      {picking && <ReleasePicker name={picking.name} tools={tools} onClose={() => setPicking(undefined)} />}
    </Section>
  );
}
