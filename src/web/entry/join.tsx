import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useLocationProperty } from 'wouter/use-browser-location';
import { isApiError } from '../../client/index.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { Input } from '../ui/field.tsx';
import { type Fields, Form } from '../ui/form.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Note } from '../ui/note.tsx';
import { Frame } from './frame.tsx';
import { useGoOn } from './go-on.ts';
import { NewPassword, useNewPassword } from './new-password.tsx';
import { useEntryWords } from './words.ts';

/** The first run, and an invite. */
export function Join({ first }: { first: boolean }): ReactNode {
  const [words, common, goOn] = [useEntryWords(), useCommon(), useGoOn()];
  const token = useLocationProperty(() => location.hash.slice(1));
  const invite = useQuery({
    queryKey: ['invite', token],
    queryFn: () => berth.invites.check(token),
    staleTime: 'static',
  });

  const passwordIn = useNewPassword();
  async function join(fields: Fields): Promise<void> {
    await berth.invites.accept({ token, username: fields.text('username'), password: passwordIn(fields) });
    await goOn(first ? '/welcome' : undefined);
  }
  return (
    <Frame
      title={first ? words.setup : words.join}
      lead={invite.data && (first ? words.setupLead : words.joinLead)}
      below={<Link href="/sign-in">{words.haveAccount}</Link>}
    >
      {isApiError(invite.error, 'not_found') ? (
        <Note tone="warn">{words.spent}</Note>
      ) : (
        <Loaded query={invite}>
          {() => (
            <Form submit={words.makeAccount} wide onSubmit={join}>
              <Input
                label={common.username}
                hint={words.usernameHint}
                name="username"
                maxLength={32}
                verbatim
                autoComplete="username"
                autoFocus
              />
              <NewPassword label={common.password} />
            </Form>
          )}
        </Loaded>
      )}
    </Frame>
  );
}
