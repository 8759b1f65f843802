import type { ReactNode } from 'react';
import { LANGUAGES, type Language, language } from '../i18n/language.ts';
import { useSession } from '../session.tsx';
import { type THEMES, theme } from '../styles/theme.ts';
import { Select } from '../ui/field.tsx';
import { Card, Section } from '../ui/page.tsx';
import { Blocks } from './blocks.tsx';
import { Group } from './group.tsx';
import { Password } from './password.tsx';
import styles from './settings.module.css';
import { TimeZone } from './time-zone.tsx';
import { Usage } from './usage.tsx';
import { useSettingsWords } from './words/general.ts';

export function General(): ReactNode {
  const words = useSettingsWords();
  const { has_password } = useSession();
  return (
    <>
      <Section title={words.look} description={words.lookLead}>
        <Card>
          <div className={styles.fields}>
            <Select
              label={words.language}
              options={LANGUAGES}
              value={language.use()}
              onChange={({ target }) => language.set(target.value as Language)}
            />
            <Select
              label={words.theme}
              options={words.themes}
              value={theme.use()}
              onChange={({ target }) => theme.set(target.value as (typeof THEMES)[number])}
            />
          </div>
        </Card>
      </Section>
      <TimeZone />
      {has_password && <Password />}
      <Group />
      <Usage />
      <Blocks />
    </>
  );
}
