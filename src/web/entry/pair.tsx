import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { isApiError } from '../../client/index.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Input } from '../ui/field.tsx';
import { type Fields, Form } from '../ui/form.tsx';
import { Problem } from '../ui/problem.tsx';
import styles from './entry.module.css';
import { Frame } from './frame.tsx';
import { useGoOn } from './go-on.ts';
import { useEntryWords } from './words.ts';

type Asked = Record<'username' | 'code' | 'token' | 'expires_at', string>;

const POLL_MS = 2000;

export function Pair(): ReactNode {
  const [words, common] = [useEntryWords(), useCommon()];
  // In the history entry, so that a reload does not use up another of the account's few codes.
  const [asked, setAsked] = useState<Asked | undefined>(history.state?.pairing);
  function keep(pairing?: Asked): void {
    history.replaceState({ pairing }, '');
    setAsked(pairing);
  }
  async function ask({ text }: Fields): Promise<void> {
    const username = text('username');
    keep({ ...(await berth.pairings.request({ username, name: text('name') || undefined })), username });
  }
  return (
    <Frame
      title={words.pair}
      lead={asked ? words.showCode(asked.username) : words.pairLead}
      below={<Link href={`/sign-in${location.search}`}>{words.passwordInstead}</Link>}
    >
      {asked ? (
        <>
          <Waiting {...asked} />
          <Button onClick={() => keep()}>{words.startAgain}</Button>
        </>
      ) : (
        <Form submit={words.getCode} wide onSubmit={ask}>
          <Input label={common.username} name="username" verbatim autoComplete="username" autoFocus />
          <Input label={words.deviceName} name="name" maxLength={100} optional />
        </Form>
      )}
    </Frame>
  );
}

function Waiting({ code, token, expires_at }: Asked): ReactNode {
  const [words, format, goOn] = [useEntryWords(), useFormat(), useGoOn()];
  const { error } = useQuery({
    queryKey: ['pairing', token],
    async queryFn() {
      const { state } = await berth.pairings.claim(token);
      if (state === 'paired') await goOn();
      return state;
    },
    staleTime: 'static',
    refetchInterval: ({ state }) => !isFinal(state.error) && POLL_MS,
    refetchIntervalInBackground: true,
  });
  if (error && isFinal(error)) return <Problem error={error} />;
  return (
    <>
      <output className={styles.code}>{code.replace(/.{4}/, '$&-')}</output>
      <small>{words.keepOpen(format.moment(expires_at))}</small>
    </>
  );
}

function isFinal(error: Error | null): boolean {
  return error !== null && !isApiError(error, 'unreachable') && !isApiError(error, 'rate_limited');
}
