import { useQuery } from '@tanstack/react-query';
import { Plus, Server, Sparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Model, Provider } from '../../../client/index.ts';
import { berth, useAction } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Actions } from '../../ui/menu.tsx';
import { Badge } from '../../ui/note.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { AddModel } from '../add-model.tsx';
import { facts, useProviders } from '../lists.ts';
import { useAdminWords } from '../words.ts';
import { EditModel, EditProvider } from './edit-dialogs.tsx';
import { Usage } from './usage.tsx';
import { VerdictNote } from './verdict.tsx';
import { useModelWords } from './words.ts';

export function Models(): ReactNode {
  const words = useModelWords();
  const models = useQuery({ queryKey: ['models'], queryFn: () => berth.models.list() });
  const providers = useProviders();
  const [adding, setAdding] = useState(false);
  const close = () => setAdding(false);
  const add = (
    <Button tone="primary" icon={Plus} onClick={() => setAdding(true)}>
      {words.add}
    </Button>
  );
  return (
    <>
      <Section title={useAdminWords().models} description={words.lead} actions={add}>
        <Loaded query={models}>
          {({ models }) => (
            <List empty={<Empty icon={Sparkles} title={words.none} description={words.noneLead} />}>
              {models.map((model) => (
                <ModelRow key={model.id} model={model} />
              ))}
            </List>
          )}
        </Loaded>
      </Section>
      {providers.data?.length !== 0 && (
        <Section title={words.providers}>
          <Loaded query={providers}>
            {(all) => (
              <List>
                {all.map((provider) => (
                  <ProviderRow key={provider.name} provider={provider} />
                ))}
              </List>
            )}
          </Loaded>
        </Section>
      )}
      <Usage />
      {adding && (
        <Dialog title={words.add} onClose={close}>
          <AddModel onDone={close} />
        </Dialog>
      )}
    </>
  );
}

function ModelRow({ model }: { model: Model }): ReactNode {
  const words = useModelWords();
  const admin = useAdminWords();
  const common = useCommon();
  const format = useFormat();
  const [editing, setEditing] = useState(false);
  const { id, ...definition } = model;
  const test = useAction(() => berth.models.test(id));
  const prefer = useAction(() => berth.models.set(id, { ...definition, default: true }));
  const remove = () =>
    confirm({
      title: admin.removeTitle(id),
      description: words.removeLead,
      submit: common.remove,
      danger: true,
      action: () => berth.models.delete(id),
    });
  return (
    <Row
      icon={Sparkles}
      title={id}
      badges={model.default && <Badge tone="accent">{words.default}</Badge>}
      detail={facts(
        words.purposes[model.purpose],
        model.provider,
        model.purpose !== 'embeddings' && words.tokens(format.number(model.context_tokens)),
        model.takes.map((kind) => words.media[kind]).join(', '),
      )}
    >
      <Button small busy={test.isPending} onClick={() => test.mutate()}>
        {words.test}
      </Button>
      <Actions
        name={id}
        items={[
          !model.default && { label: words.makeDefault, onSelect: () => prefer.mutate() },
          { label: common.edit, onSelect: () => setEditing(true) },
          { label: common.remove, danger: true, onSelect: remove },
        ]}
      />
      {test.data && (
        <Dialog title={id} onClose={test.reset}>
          <VerdictNote verdict={test.data} />
        </Dialog>
      )}
      {editing && <EditModel model={model} onClose={() => setEditing(false)} />}
    </Row>
  );
}

function ProviderRow({ provider }: { provider: Provider }): ReactNode {
  const words = useModelWords();
  const admin = useAdminWords();
  const common = useCommon();
  const [editing, setEditing] = useState(false);
  const { name, base_url, has_key } = provider;
  const remove = () =>
    confirm({
      title: admin.removeTitle(name),
      description: words.removeProviderLead,
      submit: common.remove,
      danger: true,
      action: () => berth.providers.delete(name),
    });
  return (
    <Row icon={Server} title={name} detail={facts(base_url, has_key && words.hasKey)}>
      <Actions
        name={name}
        items={[
          { label: common.edit, onSelect: () => setEditing(true) },
          { label: common.remove, danger: true, onSelect: remove },
        ]}
      />
      {editing && <EditProvider provider={provider} onClose={() => setEditing(false)} />}
    </Row>
  );
}
