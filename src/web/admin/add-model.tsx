import { type ReactNode, useState } from 'react';
import type { AvailableModel } from '../../client/index.ts';
import { Loaded } from '../ui/loaded.tsx';
import { useProviders } from './lists.ts';
import type { Source } from './models/adding.ts';
import { PickModel } from './models/pick-model.tsx';
import { PickProvider } from './models/pick-provider.tsx';

/** Where a model runs, then which one. No provider is contacted before the first step is submitted. */
export function AddModel({ onDone }: { onDone?(): void }): ReactNode {
  const [found, setFound] = useState<{ source: Source; offered: AvailableModel[] }>();
  const back = () => setFound(undefined);
  const done = () => {
    back();
    onDone?.();
  };
  return (
    <>
      {/* Hidden and not removed, so that the way back finds the address and the key as they were typed. */}
      <div hidden={Boolean(found)}>
        <Loaded query={useProviders()}>
          {(providers) => (
            <PickProvider
              providers={providers}
              onFound={(source, offered) => setFound({ source, offered })}
            />
          )}
        </Loaded>
      </div>
      {found && <PickModel {...found} onBack={back} onDone={done} />}
    </>
  );
}
