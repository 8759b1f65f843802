import { useQuery } from '@tanstack/react-query';
import { UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { UsageRow } from '../../../chat/models/usage.ts';
import { berth } from '../../api.ts';
import { useFormat } from '../../i18n/format.ts';
import { Select } from '../../ui/field.tsx';
import { Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { LongList } from '../../ui/more.tsx';
import { Section } from '../../ui/page.tsx';
import { facts } from '../lists.ts';
import { useModelWords } from './words.ts';

const PERIODS = [7, 30, 365];
const DAY_MS = 86_400_000;

export function Usage(): ReactNode {
  const words = useModelWords();
  const { number } = useFormat();
  const [days, setDays] = useState(30);
  const query = useQuery({
    queryKey: ['admin', 'usage', days],
    queryFn: () =>
      berth.usage({ since: new Date(Date.now() - (days - 1) * DAY_MS).toISOString().slice(0, 10) }),
  });
  const period = (
    <Select
      bare
      label={words.period}
      options={Object.fromEntries(PERIODS.map((each) => [each, words.lastDays(each)]))}
      value={days}
      onChange={({ target }) => setDays(Number(target.value))}
    />
  );
  const line = ({ model, requests, input_tokens, cached_tokens, output_tokens }: UsageRow) => (
    <p key={model}>
      {facts(
        model,
        words.requests(number(requests)),
        words.read(number(input_tokens)),
        cached_tokens > 0 && words.cached(number(cached_tokens)),
        words.written(number(output_tokens)),
      )}
    </p>
  );
  return (
    <Section title={words.usage} description={words.usageLead} actions={period}>
      <Loaded query={query}>
        {({ usage }) => (
          <LongList empty={words.noUsage}>
            {byPerson(usage).map(({ user, rows, total }) => (
              <Row key={user} icon={UserRound} title={user} detail={rows.map(line)}>
                {words.tokens(number(total))}
              </Row>
            ))}
          </LongList>
        )}
      </Loaded>
    </Section>
  );
}

/** Whoever used most comes first. */
function byPerson(usage: UsageRow[]): { user: string; rows: UsageRow[]; total: number }[] {
  return [...new Set(usage.map(({ user }) => user))]
    .map((user) => {
      const rows = usage.filter((row) => row.user === user);
      return { user, rows, total: rows.reduce((sum, row) => sum + row.input_tokens + row.output_tokens, 0) };
    })
    .sort((a, b) => b.total - a.total);
}
