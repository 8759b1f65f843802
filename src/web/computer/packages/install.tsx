import { type ReactNode, useState } from 'react';
import { berth } from '../../api.ts';
import { Button } from '../../ui/button.tsx';
import { Input, Select } from '../../ui/field.tsx';
import { Card, Section } from '../../ui/page.tsx';
import { useChange } from './changes.tsx';
import styles from './packages.module.css';
import { usePackageWords } from './words.ts';

const EXAMPLES: Record<string, string> = { system: 'jq', pip: 'requests', npm: 'typescript' };

export function Install(): ReactNode {
  const words = usePackageWords();
  const change = useChange();
  const [kind, setKind] = useState('system');
  const [typed, setTyped] = useState('');
  const { system, pip, npm } = words.kinds;
  async function install(): Promise<void> {
    const name = typed.trim();
    const spec = /^(system|pip|npm):/.test(name) ? name : `${kind}:${name}`;
    const worked = await change(words.installing(name), (watching) =>
      berth.packages.install([spec], watching),
    );
    if (worked) setTyped((now) => (now === typed ? '' : now));
  }
  return (
    <Section title={words.add} description={words.addLead}>
      <Card>
        <form
          className={styles.line}
          onSubmit={(event) => {
            event.preventDefault();
            void install();
          }}
        >
          <Select
            label={words.kind}
            options={{ system, pip, npm }}
            value={kind}
            onChange={(event) => setKind(event.target.value)}
          />
          <Input
            label={words.packageName}
            verbatim
            placeholder={EXAMPLES[kind]}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Button type="submit" tone="primary">
            {words.install}
          </Button>
        </form>
      </Card>
    </Section>
  );
}
