import { de } from '../../i18n/french.ts';
import { defineWords } from '../../i18n/language.ts';

export const useHistoryWords = defineWords({
  en: {
    none: 'No changes yet',
    about: 'Every change to a note is kept here, and can be undone.',
    did: {
      create: (name: string) => `Created ${name}`,
      write: (name: string) => `Edited ${name}`,
      append: (name: string) => `Added to ${name}`,
      move: (name: string, from: string) => `Moved ${from} to ${name}`,
      delete: (name: string) => `Deleted ${name}`,
    },
    show: 'See the change',
    undo: 'Undo',
    undone: 'Undone',
    byUndo: 'By an undo',
    done: 'The change is undone',
    force: {
      title: 'The note has changed since',
      description:
        'This change cannot be undone on its own. Going back to before it also drops the later changes to this note. They stay in the history.',
      submit: 'Go back anyway',
    },
  },
  it: {
    none: 'Ancora nessuna modifica',
    about: 'Ogni modifica a una nota resta qui, e si può annullare.',
    did: {
      create: (name) => `Creazione di ${name}`,
      write: (name) => `Modifica di ${name}`,
      append: (name) => `Aggiunta a ${name}`,
      move: (name, from) => `Spostamento di ${from} in ${name}`,
      delete: (name) => `Eliminazione di ${name}`,
    },
    show: 'Vedi la modifica',
    undo: 'Annulla',
    undone: 'Annullata',
    byUndo: 'Per un annullamento',
    done: 'La modifica è annullata',
    force: {
      title: 'Nel frattempo la nota è cambiata',
      description:
        'Questa modifica non si può annullare da sola. Tornando a prima, togli anche le modifiche successive a questa nota. Restano nella cronologia.',
      submit: 'Torna indietro comunque',
    },
  },
  fr: {
    none: 'Aucune modification pour l’instant',
    about: 'Chaque modification d’une note est conservée ici, et peut être annulée.',
    did: {
      create: (name) => `Création ${de(name)}`,
      write: (name) => `Modification ${de(name)}`,
      append: (name) => `Ajout à ${name}`,
      move: (name, from) => `Déplacement ${de(from)} vers ${name}`,
      delete: (name) => `Suppression ${de(name)}`,
    },
    show: 'Voir la modification',
    undo: 'Annuler',
    undone: 'Annulée',
    byUndo: 'Par une annulation',
    done: 'La modification est annulée',
    force: {
      title: 'La note a changé depuis',
      description:
        'Cette modification ne peut pas être annulée seule. Revenir en arrière retire aussi les modifications suivantes de cette note. Elles restent dans l’historique.',
      submit: 'Revenir quand même',
    },
  },
});
