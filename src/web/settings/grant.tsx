import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { SECRET_AGENTS } from '../../core/secret-agents.ts';
import type { Grant, SecretSummary } from '../../secrets/secret.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Checkbox, Input, TextArea } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Refusal } from '../ui/problem.tsx';
import styles from './settings.module.css';
import { useSecretWords } from './words/secrets.ts';

export function GrantDialog({ secret, onClose }: { secret: SecretSummary; onClose(): void }): ReactNode {
  const [words, common] = [useSecretWords(), useCommon()];
  async function save(fields: Fields): Promise<void> {
    const grant = grantOf(fields, words.pickOne);
    // A change of grant keeps what it is not given.
    if (secret.username && !grant.username) throw new Refusal(words.accountStays);
    await berth.secrets.grant(secret.name, grant);
  }
  return (
    <FormDialog title={secret.name} submit={common.save} onSubmit={save} onClose={onClose}>
      <GrantFields {...secret} />
    </FormDialog>
  );
}

export function GrantFields(grant: Partial<Grant>): ReactNode {
  const { binaries = [], hosts = [], agents = SECRET_AGENTS, username, host_keys = [] } = grant;
  const words = useSecretWords();
  const known = useQuery({ queryKey: ['secret-binaries'], queryFn: () => berth.secrets.binaries.list() });
  return (
    <>
      <fieldset className={styles.choices}>
        <legend>{words.usedBy}</legend>
        <Loaded query={known}>
          {(listed) =>
            [...listed.binaries.map(({ name }) => name), 'connector'].map((name) => (
              <Checkbox
                key={name}
                label={name === 'connector' ? words.connectors : name}
                name="binaries"
                value={name}
                defaultChecked={binaries.includes(name)}
              />
            ))
          }
        </Loaded>
      </fieldset>
      <Input
        label={words.hosts}
        hint={words.hostsHint}
        name="hosts"
        defaultValue={hosts.join(', ')}
        verbatim
      />
      <details className={styles.more} open={Boolean(username) || host_keys.length > 0}>
        <summary>{words.more}</summary>
        <div className="stack">
          <Input
            label={words.agents}
            hint={words.agentsHint}
            name="agents"
            defaultValue={agents.join(', ')}
            required={false}
            verbatim
          />
          <Input label={words.account} name="username" defaultValue={username} optional verbatim />
          <TextArea
            label={words.hostKeys}
            hint={words.hostKeysHint}
            name="host_keys"
            defaultValue={host_keys.join('\n')}
            optional
            verbatim
          />
        </div>
      </details>
    </>
  );
}

/** Reads `GrantFields`. `pickOne` is the refusal for a grant to no program. */
export function grantOf({ text, all }: Fields, pickOne: string): Grant {
  if (all('binaries').length === 0) throw new Refusal(pickOne);
  const list = (name: string): string[] => text(name).match(/[^\s,]+/g) ?? [];
  return {
    binaries: all('binaries'),
    hosts: list('hosts'),
    agents: list('agents'),
    username: text('username').trim() || undefined,
    host_keys: text('host_keys')
      .split('\n')
      .filter((line) => /^\s*[^\s#]/.test(line)),
  };
}
