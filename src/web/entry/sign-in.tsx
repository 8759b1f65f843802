import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { isApiError } from '../../client/index.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { Input } from '../ui/field.tsx';
import { type Fields, Form } from '../ui/form.tsx';
import { Refusal } from '../ui/problem.tsx';
import { Frame } from './frame.tsx';
import { useGoOn } from './go-on.ts';
import { useEntryWords } from './words.ts';

export function SignIn(): ReactNode {
  const [words, common, goOn] = [useEntryWords(), useCommon(), useGoOn()];
  async function signIn({ text }: Fields): Promise<void> {
    await berth.signIn(text('username'), text('password')).catch((error: unknown) => {
      throw isApiError(error, 'unauthenticated') ? new Refusal(words.wrong) : error;
    });
    await goOn();
  }
  const below = (
    <>
      <Link href={`/pair${location.search}`}>{words.pairInstead}</Link>
      <small>{words.signInHelp}</small>
    </>
  );
  return (
    <Frame title={words.signIn} below={below}>
      <Form submit={words.signIn} wide onSubmit={signIn}>
        <Input label={common.username} name="username" verbatim autoComplete="username" autoFocus />
        <Input label={common.password} name="password" type="password" autoComplete="current-password" />
      </Form>
    </Frame>
  );
}

/** An app's link. It waits for a click, so that a chat's preview of the link does not use it up. */
export function Enter(): ReactNode {
  const [words, goOn] = [useEntryWords(), useGoOn()];
  return (
    <Frame title={words.enter} lead={words.enterLead}>
      <Form
        submit={words.signIn}
        wide
        onSubmit={() => berth.signInByLink(location.hash.slice(1)).then(() => goOn())}
      />
    </Frame>
  );
}
