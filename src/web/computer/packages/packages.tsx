import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Moon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { InstalledTool } from '../../../packages/github/tools.ts';
import type { InstalledPackage } from '../../../packages/source.ts';
import { berth } from '../../api.ts';
import { useSession } from '../../session.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Note } from '../../ui/note.tsx';
import { Card, Empty } from '../../ui/page.tsx';
import type { Situation } from '../queries.ts';
import { StartButton, useWhyNoCommands } from '../state.tsx';
import { useComputerWords } from '../words.ts';
import { ChangeDialog, revision } from './changes.tsx';
import { Install } from './install.tsx';
import { Installed } from './installed.tsx';
import { Runtimes } from './runtimes.tsx';
import { Tools } from './tools.tsx';
import { Updates } from './updates.tsx';
import { usePackageWords } from './words.ts';

export function Packages(situation: Situation): ReactNode {
  const words = usePackageWords();
  const { asleep } = useComputerWords();
  return (
    <>
      {/* The computer itself lists its packages, and looking must not start it. */}
      {situation.status.state === 'running' ? (
        <Awake {...situation} />
      ) : (
        <Card>
          <Empty icon={Moon} title={words.startFirst} description={asleep} actions={<StartButton />} />
        </Card>
      )}
      <ChangeDialog />
    </>
  );
}

function Awake({ status, mayRun }: Situation): ReactNode {
  const words = usePackageWords();
  const noCommands = useWhyNoCommands();
  const managesTools = useSession().isAdmin && mayRun;
  const sealed = status.profile === 'sealed';
  const hindrance = !mayRun
    ? noCommands
    : sealed
      ? words.sealed
      : status.network.mode === 'none' && words.offline;
  const query = useQuery({
    queryKey: ['computer', 'packages', revision.use()],
    queryFn: () => berth.packages.list(),
    placeholderData: keepPreviousData,
    staleTime: 'static',
    gcTime: 0,
  });
  return (
    <>
      {hindrance ? <Note>{hindrance}</Note> : <Install />}
      <Loaded query={query}>
        {({ packages, unrestored }) => (
          <>
            <Installed
              packages={packages.filter((each) => !isTool(each))}
              unrestored={unrestored}
              mayFetch={!hindrance}
              mayRemove={mayRun && !sealed}
            />
            {(!hindrance || managesTools) && (
              <Updates
                installed={packages}
                only={hindrance ? 'github' : undefined}
                managesTools={managesTools}
              />
            )}
            <Tools tools={packages.filter(isTool)} manages={managesTools} />
          </>
        )}
      </Loaded>
      <Runtimes />
    </>
  );
}

function isTool(each: InstalledPackage): each is InstalledTool {
  return each.kind === 'github';
}
