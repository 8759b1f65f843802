import { useQuery } from '@tanstack/react-query';
import { AppWindow, ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListeningPort } from '../../runtime/ports.ts';
import { berth, useAction } from '../api.ts';
import { Button } from '../ui/button.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Actions } from '../ui/menu.tsx';
import { Section } from '../ui/page.tsx';
import { toast } from '../ui/toast.tsx';
import { POLL_MS } from './queries.ts';
import { useComputerWords } from './words.ts';

export function Ports(): ReactNode {
  const words = useComputerWords();
  const query = useQuery({
    queryKey: ['computer', 'ports'],
    queryFn: async () => (await berth.previews.ports()).ports,
    refetchInterval: POLL_MS.lists,
  });
  return (
    <Section title={words.ports} description={words.portsLead}>
      <Loaded query={query}>
        {(ports) => (
          <List empty={words.noPorts}>
            {ports.map((each) => (
              <Port key={each.port} {...each} />
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}

function Port({ port, process }: ListeningPort): ReactNode {
  const words = useComputerWords();
  const close = useAction(() => berth.previews.close(port).then(() => toast(words.previewsClosed)));
  const open = useAction(async (tab: Window | null) => {
    try {
      const { url } = await berth.previews.open({ port });
      if (tab) tab.location.replace(url);
      else
        toast(words.previewReady, {
          label: words.preview,
          onClick: () => window.open(url, '_blank', 'noopener'),
        });
    } catch (error) {
      tab?.close();
      throw error;
    }
  });
  return (
    <Row icon={AppWindow} title={words.port(port)} detail={process}>
      <Button icon={ExternalLink} small busy={open.isPending} onClick={() => open.mutate(blankTab())}>
        {words.preview}
      </Button>
      <Actions
        name={words.port(port)}
        items={[{ label: words.closePreviews, onSelect: () => close.mutate() }]}
      />
    </Row>
  );
}

/** A browser allows a new tab only during the click, which is before the link is known. */
function blankTab(): Window | null {
  const tab = window.open();
  // Or the preview's page could lead this one elsewhere.
  if (tab) tab.opener = null;
  return tab;
}
