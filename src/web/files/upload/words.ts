import { defineWords } from '../../i18n/language.ts';

export const useUploadWords = defineWords({
  en: {
    drop: 'Drop to upload here',
    noDrop: 'Nothing can be added here',
    uploading: (count: number, all: number) =>
      `Uploading ${(count).toLocaleString('en')} of ${(all).toLocaleString('en')}`,
    uploaded: (count: number) =>
      count === 1 ? 'Uploaded 1 item' : `Uploaded ${(count).toLocaleString('en')} items`,
    partly: (count: number, all: number) =>
      `Upload stopped: ${(count).toLocaleString('en')} of ${(all).toLocaleString('en')} arrived`,
    failed: (count: number) => `Not uploaded: ${(count).toLocaleString('en')}`,
    appeared: 'That name was taken meanwhile. Nothing was replaced.',
    clash: (count: number) =>
      count === 1 ? 'This name is already here' : `${(count).toLocaleString('en')} names are already here`,
    replaces: 'A file that is replaced does not go to the trash.',
    replacesInFolders:
      'Replacing merges the folders. Their files of the same name are replaced, and do not go to the trash.',
    skip: 'Skip',
    replace: 'Replace',
    keepBoth: 'Keep both',
  },
  it: {
    drop: 'Rilascia per caricare qui',
    noDrop: 'Qui non si può aggiungere nulla',
    uploading: (count, all) =>
      `Caricamento: ${(count).toLocaleString('it')} di ${(all).toLocaleString('it')}`,
    uploaded: (count) =>
      count === 1 ? '1 elemento caricato' : `${(count).toLocaleString('it')} elementi caricati`,
    partly: (count, all) =>
      `Caricamento interrotto: ${(count).toLocaleString('it')} su ${(all).toLocaleString('it')}`,
    failed: (count) => `Non caricati: ${(count).toLocaleString('it')}`,
    appeared: 'Nel frattempo quel nome è stato usato. Nulla è stato sostituito.',
    clash: (count) =>
      count === 1 ? 'Questo nome esiste già' : `${(count).toLocaleString('it')} nomi esistono già`,
    replaces: 'Un file sostituito non va nel cestino.',
    replacesInFolders:
      'Sostituendo, le cartelle vengono unite. I file con lo stesso nome sono sostituiti e non vanno nel cestino.',
    skip: 'Salta',
    replace: 'Sostituisci',
    keepBoth: 'Tieni entrambi',
  },
  fr: {
    drop: 'Déposez pour importer ici',
    noDrop: 'Rien ne peut être ajouté ici',
    uploading: (count, all) => `Import de ${(count).toLocaleString('fr')} sur ${(all).toLocaleString('fr')}`,
    uploaded: (count) =>
      count === 1 ? '1 élément importé' : `${(count).toLocaleString('fr')} éléments importés`,
    partly: (count, all) =>
      `Import interrompu : ${(count).toLocaleString('fr')} sur ${(all).toLocaleString('fr')}`,
    failed: (count) => `Non importés : ${(count).toLocaleString('fr')}`,
    appeared: 'Ce nom a été pris entre-temps. Rien n’a été remplacé.',
    clash: (count) =>
      count === 1 ? 'Ce nom existe déjà' : `${(count).toLocaleString('fr')} noms existent déjà`,
    replaces: 'Un fichier remplacé ne va pas dans la corbeille.',
    replacesInFolders:
      'Remplacer fusionne les dossiers. Les fichiers de même nom sont remplacés et ne vont pas dans la corbeille.',
    skip: 'Ignorer',
    replace: 'Remplacer',
    keepBoth: 'Garder les deux',
  },
});
