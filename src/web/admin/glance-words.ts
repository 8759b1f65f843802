import { defineWords } from '../i18n/language.ts';

export const useGlanceWords = defineWords({
  en: {
    fine: 'All is well',
    awake: (awake: number, all: number) => `Computers awake: ${awake} of ${all}`,
    disk: (free: string) => `Free disk: ${free}`,
    memory: (free: string) => `Free memory: ${free}`,
    started: (when: string) => `Running since ${when}`,
  },
  it: {
    fine: 'Tutto a posto',
    awake: (awake, all) => `Computer accesi: ${awake} su ${all}`,
    disk: (free) => `Disco libero: ${free}`,
    memory: (free) => `Memoria libera: ${free}`,
    started: (when) => `In funzione dal ${when}`,
  },
  fr: {
    fine: 'Tout va bien',
    awake: (awake, all) => `Ordinateurs en marche : ${awake} sur ${all}`,
    disk: (free) => `Disque libre : ${free}`,
    memory: (free) => `Mémoire libre : ${free}`,
    started: (when) => `En service depuis le ${when}`,
  },
});
