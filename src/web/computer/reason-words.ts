import { defineWords } from '../i18n/language.ts';
import { type ReasonKind, readReason } from './reasons.ts';

const useReasonWords = defineWords<Record<ReasonKind, (path: string) => string>>({
  en: {
    asked: () => 'A restart was asked for.',
    admin: () => 'An admin restarted it.',
    image: () => 'Its system has a new version.',
    network: () => 'Its network access changed.',
    profile: () => 'Its security level changed.',
    settings: () => 'Its settings changed.',
    broken: () => 'It had stopped working.',
    removed: () => 'It was removed from outside Berth.',
    lost: (path) => `Access to ${path} ended.`,
    readOnly: (path) => `${path} became read-only.`,
    gained: (path) => `There is new access to ${path}.`,
    moved: (path) => `A folder moved to ${path}.`,
  },
  it: {
    asked: () => 'È stato chiesto un riavvio.',
    admin: () => 'Un amministratore lo ha riavviato.',
    image: () => 'Il suo sistema ha una nuova versione.',
    network: () => 'Il suo accesso alla rete è cambiato.',
    profile: () => 'Il suo livello di sicurezza è cambiato.',
    settings: () => 'Le sue impostazioni sono cambiate.',
    broken: () => 'Aveva smesso di funzionare.',
    removed: () => 'È stato rimosso dall’esterno di Berth.',
    lost: (path) => `L’accesso a ${path} è terminato.`,
    readOnly: (path) => `${path} è ora in sola lettura.`,
    gained: (path) => `C’è un nuovo accesso a ${path}.`,
    moved: (path) => `Una cartella è stata spostata in ${path}.`,
  },
  fr: {
    asked: () => 'Un redémarrage a été demandé.',
    admin: () => 'Un administrateur l’a redémarré.',
    image: () => 'Son système a une nouvelle version.',
    network: () => 'Son accès au réseau a changé.',
    profile: () => 'Son niveau de sécurité a changé.',
    settings: () => 'Ses réglages ont changé.',
    broken: () => 'Il ne fonctionnait plus.',
    removed: () => 'Il a été supprimé en dehors de Berth.',
    lost: (path) => `L’accès à ${path} a pris fin.`,
    readOnly: (path) => `${path} est passé en lecture seule.`,
    gained: (path) => `Un nouvel accès à ${path} a été accordé.`,
    moved: (path) => `Un dossier a été déplacé vers ${path}.`,
  },
});

/** Puts the reasons for a restart in plain words. One that is not known stays as it is. */
export function useReasons(): (reasons: string[]) => string {
  const words = useReasonWords();
  const explain = (reason: string): string => {
    const read = readReason(reason);
    return read ? words[read.kind](read.path) : `${reason}.`;
  };
  return (reasons) => [...new Set(reasons.map(explain))].join(' ');
}
