import { berth } from '../api.ts';
import { defineWords } from '../i18n/language.ts';
import { useSession } from '../session.tsx';
import { confirm } from '../ui/confirm.tsx';
import { useIsOwnSignIn } from './sign-ins.ts';

export const useSwitchWords = defineWords({
  en: {
    switch: 'Switch',
    title: (name: string) => `Switch to ${name}?`,
    lead: 'It holds for all your chats and keys. A stricter group may restart your computer, which ends what is running there.',
  },
  it: {
    switch: 'Cambia',
    title: (name) => `Passare a ${name}?`,
    lead: 'Vale per tutte le tue chat e chiavi. Un gruppo più restrittivo può riavviare il tuo computer e interrompere ciò che è in corso.',
  },
  fr: {
    switch: 'Changer',
    title: (name) => `Passer à ${name} ?`,
    lead: 'Cela vaut pour toutes vos discussions et vos clés. Un groupe plus strict peut redémarrer votre ordinateur et arrêter ce qui y tourne.',
  },
});

/** Asks, and then moves the member to one of their groups. Undefined for a sign-in that may not. */
export function useSwitchGroup(): ((group: string) => void) | undefined {
  const words = useSwitchWords();
  const { allowed_groups: groups } = useSession();
  const ask = (group: string): void =>
    confirm({
      title: words.title(group),
      description: `${groups.find(({ name }) => name === group)?.description} ${words.lead}`,
      submit: words.switch,
      action: () => berth.switchGroup(group),
    });
  return useIsOwnSignIn() ? ask : undefined;
}
