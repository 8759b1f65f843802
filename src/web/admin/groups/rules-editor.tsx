import { ArrowDown, ArrowUp, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Rule } from '../../../policy/group.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Input, Select, TextArea } from '../../ui/field.tsx';
import styles from '../admin.module.css';
import { linesOf } from '../lists.ts';
import { Choices, Columns, Fieldset } from '../parts.tsx';
import { RuleText } from './rule-text.tsx';
import { useRuleWords } from './rule-words.ts';
import { useGroupWords } from './words.ts';

interface Entry {
  key: number;
  rule: Rule;
}

export function RulesEditor({
  initial,
  onChange,
}: {
  initial: Rule[];
  onChange(rules: Rule[]): void;
}): ReactNode {
  const words = useRuleWords();
  const [entries, setEntries] = useState<Entry[]>(initial.map((rule, key) => ({ key, rule })));
  const [open, setOpen] = useState<number>();
  const nextKey = useRef(initial.length);
  const update = (next: Entry[]) => {
    setEntries(next);
    onChange(next.map(({ rule }) => rule));
  };
  const move = (entry: Entry, to: number, button: HTMLElement) => {
    if (to < 0) return;
    flushSync(() => update(entries.filter((each) => each !== entry).toSpliced(to, 0, entry)));
    button.focus();
  };
  const add = () => {
    const key = nextKey.current++;
    update([...entries, { key, rule: { effect: 'ask' } }]);
    setOpen(key);
  };
  return (
    <Fieldset legend={useGroupWords().rules} hint={words.lead}>
      <ol className={styles.rules}>
        {entries.map((entry, index) => {
          const { key, rule } = entry;
          return (
            <li key={key}>
              <div className={styles.rule}>
                <p>
                  <RuleText rule={rule} />
                </p>
                <div className="cluster">
                  <IconButton
                    small
                    icon={Pencil}
                    label={words.edit(index + 1)}
                    aria-expanded={open === key}
                    onClick={() => setOpen(open === key ? undefined : key)}
                  />
                  <IconButton
                    small
                    icon={ArrowUp}
                    label={words.up(index + 1)}
                    onClick={({ currentTarget }) => move(entry, index - 1, currentTarget)}
                  />
                  <IconButton
                    small
                    icon={ArrowDown}
                    label={words.down(index + 1)}
                    onClick={({ currentTarget }) => move(entry, index + 1, currentTarget)}
                  />
                  <IconButton
                    small
                    icon={Trash2}
                    label={words.remove(index + 1)}
                    onClick={() => update(entries.toSpliced(index, 1))}
                  />
                </div>
              </div>
              {open === key && (
                <RuleFields
                  rule={rule}
                  set={(change) => update(entries.with(index, { key, rule: { ...rule, ...change } }))}
                />
              )}
            </li>
          );
        })}
      </ol>
      <div>
        <Button small icon={Plus} onClick={add}>
          {words.add}
        </Button>
      </div>
    </Fieldset>
  );
}

function RuleFields({ rule, set }: { rule: Rule; set(change: Partial<Rule>): void }): ReactNode {
  const words = useRuleWords();
  return (
    <div className="stack">
      <Select
        label={words.effect}
        hint={words.conditions}
        autoFocus
        options={words.effects}
        value={rule.effect}
        onChange={({ target }) => set({ effect: target.value as Rule['effect'] })}
      />
      <Columns>
        <TextArea
          label={words.paths}
          hint={words.pathsHint}
          optional
          verbatim
          rows={2}
          defaultValue={rule.path?.join('\n')}
          onChange={({ target }) => set({ path: some(linesOf(target.value)) })}
        />
        <TextArea
          label={words.tools}
          hint={words.toolsHint}
          optional
          verbatim
          rows={2}
          defaultValue={rule.tool?.join('\n')}
          onChange={({ target }) => set({ tool: some(linesOf(target.value)) })}
        />
      </Columns>
      {/* The daemon refuses a rule with both, since it could never match. */}
      {!rule.category && (
        <Fieldset legend={words.access}>
          <Choices
            options={words.accesses}
            chosen={rule.access ?? []}
            onChange={(chosen) => set({ access: some(chosen) })}
          />
        </Fieldset>
      )}
      {!rule.access && (
        <Fieldset legend={words.category}>
          <Choices
            options={words.categories}
            chosen={rule.category ?? []}
            onChange={(chosen) => set({ category: some(chosen) })}
          />
        </Fieldset>
      )}
      <Fieldset legend={words.surface} hint={words.surfaceHint}>
        <Choices
          options={words.surfaces}
          chosen={rule.surface ?? []}
          onChange={(chosen) => set({ surface: some(chosen) })}
        />
      </Fieldset>
      <Input
        label={words.reason}
        optional
        maxLength={300}
        value={rule.reason ?? ''}
        onChange={({ target }) => set({ reason: target.value || undefined })}
      />
    </div>
  );
}

/** A condition with no values is left out. */
function some<Value>(values: Value[]): Value[] | undefined {
  return values.length > 0 ? values : undefined;
}
