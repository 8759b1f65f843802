import { createPreference } from '../store.ts';

/** Each in its own words. */
export const LANGUAGES = { en: 'English', it: 'Italiano', fr: 'Français' };
export type Language = keyof typeof LANGUAGES;

const CODES = Object.keys(LANGUAGES) as Language[];
const [wanted = 'en'] = navigator.languages.flatMap((tag) =>
  CODES.filter((code) => tag.split('-')[0] === code),
);

export const language = createPreference('language', CODES, wanted, (code) => {
  document.documentElement.lang = code;
});

/** Gives a hook for one feature's words. A missing or misshapen translation is a type error. */
export function defineWords<Words>(all: { en: Words; it: NoInfer<Words>; fr: NoInfer<Words> }): () => Words {
  return function useWords() {
    return all[language.use()];
  };
}
