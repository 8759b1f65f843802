import { useQuery } from '@tanstack/react-query';
import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/page.tsx';
import { useSettingsWords } from './words/general.ts';

export function Usage(): ReactNode {
  const [words, { number }] = [useSettingsWords(), useFormat()];
  const { username } = useSession().user;
  const query = useQuery({
    queryKey: ['own-usage'],
    // An admin is given everybody's.
    queryFn: async () => (await berth.usage()).usage.filter(({ user }) => user === username),
  });
  return (
    <Section title={words.usage} description={words.usageLead}>
      <Loaded query={query}>
        {(rows) => (
          <List empty={words.noUsage}>
            {rows.map(({ model, requests, input_tokens, output_tokens }) => (
              <Row
                key={model}
                icon={Gauge}
                title={model}
                detail={words.used(number(requests), number(input_tokens), number(output_tokens))}
              />
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
