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
import { Refusal } from '../ui/problem.tsx';
import { Frame } from './frame.tsx';
import { useGoOn } from './go-on.ts';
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

  async function join({ text }: Fields): Promise<void> {
    if (text('password') !== text('again')) throw new Refusal(words.differ);
    await berth.invites.accept({ token, username: text('username'), password: text('password') });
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
              <Input
                label={common.password}
                hint={words.passwordHint}
                name="password"
                type="password"
                minLength={8}
                autoComplete="new-password"
              />
              <Input label={words.again} name="again" type="password" autoComplete="new-password" />
            </Form>
          )}
        </Loaded>
      )}
    </Frame>
  );
}
