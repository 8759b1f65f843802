import { useQuery } from '@tanstack/react-query';
import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { berth } from '../api.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Card, Empty, Section } from '../ui/page.tsx';
import { Connector } from './connector.tsx';
import { useConnectorWords } from './words/connectors.ts';

export function Connectors(): ReactNode {
  const words = useConnectorWords();
  const query = useQuery({ queryKey: ['own-connectors'], queryFn: () => berth.connectors.list() });
  return (
    <Section title={words.title} description={words.lead}>
      <Loaded query={query}>
        {({ connectors }) =>
          connectors.length > 0 ? (
            connectors.map((connector) => <Connector key={connector.name} {...connector} />)
          ) : (
            <Card>
              <Empty icon={Plug} title={words.none} description={words.noneLead} />
            </Card>
          )
        }
      </Loaded>
    </Section>
  );
}
