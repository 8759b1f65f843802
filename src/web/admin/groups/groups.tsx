import { Pencil, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { GroupWithMembers } from '../../../accounts/group-changes.ts';
import type { Group } from '../../../policy/group.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Actions } from '../../ui/menu.tsx';
import { Card, Section } from '../../ui/page.tsx';
import styles from '../admin.module.css';
import { useGroups } from '../lists.ts';
import { notePending } from '../pending.tsx';
import { useAdminWords } from '../words.ts';
import { useDescription } from './description.ts';
import { type Editing, GroupDialog } from './group-dialog.tsx';
import { RuleText } from './rule-text.tsx';
import { useGroupWords } from './words.ts';

const BUILTIN = ['default', 'restricted'];
const NAMED_MEMBERS = 8;

export function Groups(): ReactNode {
  const words = useGroupWords();
  const groups = useGroups();
  const [editing, setEditing] = useState<Editing>();
  const standard = groups.data?.find(({ name }) => name === 'default');
  const add = standard && (
    <Button tone="primary" icon={Plus} onClick={() => setEditing({ group: standard, isNew: true })}>
      {words.add}
    </Button>
  );
  return (
    <Section title={useAdminWords().groups} description={words.lead} actions={add}>
      <Loaded query={groups}>
        {(all) => all.map((group) => <GroupCard key={group.name} group={group} onEdit={setEditing} />)}
      </Loaded>
      {editing && <GroupDialog {...editing} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function GroupCard({
  group,
  onEdit,
}: {
  group: GroupWithMembers;
  onEdit(editing: Editing): void;
}): ReactNode {
  const words = useGroupWords();
  const admin = useAdminWords();
  const common = useCommon();
  const { name, members, rules } = group;
  const { title, description, submit } = BUILTIN.includes(name)
    ? {
        title: words.resetTitle(name),
        description: `${words.resetLead} ${words.follows}`,
        submit: words.reset,
      }
    : { title: admin.deleteTitle(name), description: words.deleteLead, submit: common.delete };
  const action = () => berth.groups.delete(name).then(notePending);
  const actions = (
    <>
      <Button small icon={Pencil} onClick={() => onEdit({ group, isNew: false })}>
        {common.edit}
      </Button>
      <Actions
        name={name}
        items={[
          { label: words.duplicate, onSelect: () => onEdit({ group, isNew: true }) },
          {
            label: submit,
            danger: true,
            onSelect: () => confirm({ title, description, submit, action, danger: true }),
          },
        ]}
      />
    </>
  );
  const unnamed = members.length - NAMED_MEMBERS;
  return (
    <Card>
      <Section title={name} description={useDescription()(group)} actions={actions}>
        <Allowances group={group} />
        {rules.length > 0 && (
          <details className={styles.more}>
            <summary>
              {words.rules} ({rules.length})
            </summary>
            <ol className={styles.points}>
              {rules.map((rule, index) => (
                <li key={index}>
                  <RuleText rule={rule} />
                </li>
              ))}
            </ol>
          </details>
        )}
        <small>
          {members.length > 0 ? words.members(members.slice(0, NAMED_MEMBERS).join(', ')) : words.noMembers}
          {unnamed > 0 && ` +${unnamed}`}
        </small>
      </Section>
    </Card>
  );
}

function Allowances({ group }: { group: Group }): ReactNode {
  const words = useGroupWords();
  const { profile, network, network_allow, approvers, agents, default_agent } = group;
  const roles = new Map(Object.entries(words.deciders));
  const points = [
    words.profiles[profile],
    profile === 'sealed' && network !== 'none'
      ? words.sealedReach(words.networks[network])
      : words.networks[network],
    network === 'internet' && network_allow.length > 0 && words.alsoReaches(network_allow.join(', ')),
    group.shared_memory ? words.memory : words.noMemory,
    group.scrub === 'broad' && words.scrub,
    words.approvedBy(approvers.map((name) => roles.get(name) ?? name).join(', ')),
    agents && words.onlyAgents(agents.join(', ')),
    default_agent && words.startsWith(default_agent),
  ];
  return <ul className={styles.points}>{points.map((point) => point && <li key={point}>{point}</li>)}</ul>;
}
