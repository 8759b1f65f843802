import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useRoute } from 'wouter';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Note } from '../ui/note.tsx';
import { Card, Empty, Page } from '../ui/page.tsx';
import { ApprovalById, ApprovalCard } from './card.tsx';
import { usePendingApprovals } from './pending.ts';
import { useApprovalWords } from './words.ts';

export default function ApprovalsPage(): ReactNode {
  const words = useApprovalWords();
  const [, params] = useRoute('/approvals/:id');
  const all = (
    <Button asChild>
      <Link href="/approvals">{words.all}</Link>
    </Button>
  );
  return (
    <Page title={words.title} description={words.lead} actions={params && all}>
      {params ? <ApprovalById id={params.id} /> : <Inbox />}
    </Page>
  );
}

function Inbox(): ReactNode {
  const words = useApprovalWords();
  return (
    <Loaded query={usePendingApprovals()}>
      {({ approvals, truncated }) => (
        <>
          {/* The oldest first, so that a new one cannot slide under a finger. */}
          {approvals.toReversed().map((approval) => (
            <ApprovalCard key={approval.id} approval={approval} />
          ))}
          {truncated && <Note>{words.more}</Note>}
          {approvals.length === 0 && (
            <Card>
              <Empty icon={ShieldCheck} title={words.none} description={words.noneLead} />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
