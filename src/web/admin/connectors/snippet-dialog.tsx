import type { ReactNode } from 'react';
import { definitionIn, serversIn } from '../../../client/mcp-servers.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Input, TextArea } from '../../ui/field.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Refusal } from '../../ui/problem.tsx';
import { linesOf } from '../lists.ts';
import { useAdminWords } from '../words.ts';
import { useConnectorWords } from './words.ts';

const EXAMPLE = '{ "mcpServers": { "time": { "command": "mcp-server-time" } } }';

export function SnippetDialog({ taken, onClose }: { taken: string[]; onClose(): void }): ReactNode {
  const words = useConnectorWords();
  const admin = useAdminWords();
  const common = useCommon();

  const read = async (text: string): Promise<unknown> => {
    // YAML takes JSON too, and forgives a README's trailing commas and missing outer braces.
    const { parse } = await import('yaml');
    try {
      return parse(text);
    } catch (error) {
      throw new Refusal(`${words.unreadable} ${String(error).split('\n')[0]}`);
    }
  };
  const add = async ({ text }: Fields) => {
    const snippet = await read(text('snippet'));
    if (typeof snippet !== 'object' || !snippet) throw new Refusal(words.unreadable);
    const names = Object.keys(serversIn(snippet) ?? {});
    const name = (text('name').trim() || (names.length === 1 && names[0]) || '').toLowerCase();
    if (!name) throw new Refusal(names.length > 0 ? words.whichOne(names.join(', ')) : words.needsName);
    if (taken.includes(name)) throw new Refusal(admin.taken(name));
    const definition = definitionIn(snippet, name);
    const more = linesOf(text('dependencies'));
    if (more.length > 0) definition.dependencies = [definition.dependencies ?? [], more].flat();
    await berth.connectors.set(name, definition);
  };

  return (
    <FormDialog
      wide
      title={words.paste}
      description={words.trust}
      submit={common.add}
      onSubmit={add}
      onClose={onClose}
    >
      <TextArea
        name="snippet"
        label={words.snippet}
        hint={`${words.snippetHint} ${words.variablesSeen}`}
        placeholder={EXAMPLE}
        rows={8}
        verbatim
      />
      <Input name="name" label={common.name} hint={words.snippetName} maxLength={24} optional verbatim />
      <TextArea
        name="dependencies"
        label={words.packages}
        hint={words.packagesHint}
        rows={2}
        optional
        verbatim
      />
    </FormDialog>
  );
}
