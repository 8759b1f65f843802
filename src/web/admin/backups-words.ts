import { defineWords } from '../i18n/language.ts';

export const useBackupWords = defineWords({
  en: {
    snapshots: 'Snapshots',
    snapshotsWhat: 'Copies on this box, from which members get back their own files.',
    backup: 'Backup',
    backupWhat: 'A copy of everything on another disk or machine, for the day that this one fails.',
    daily: 'Every day',
    notDaily: 'Only when asked for',
    last: (when: string) => `Last one: ${when}`,
    never: 'None yet',
    failed: 'The last one failed',
    running: 'Under way',
    takeNow: 'Take one now',
    backUpNow: 'Back up now',
    done: 'Done',
    noBackup: 'No backup has left this box yet. If its disk fails, everything is lost, the snapshots too.',
    setUp:
      'On the box, name a folder on another disk, or a server. You are then shown a recovery key: keep it somewhere else.',
  },
  it: {
    snapshots: 'Istantanee',
    snapshotsWhat: 'Copie su questa macchina, da cui i membri recuperano i propri file.',
    backup: 'Backup',
    backupWhat:
      'Una copia di tutto su un altro disco o un’altra macchina, per il giorno in cui questa si guasta.',
    daily: 'Ogni giorno',
    notDaily: 'Solo su richiesta',
    last: (when) => `Ultima volta: ${when}`,
    never: 'Mai eseguito',
    failed: 'L’ultimo tentativo non è riuscito',
    running: 'In corso',
    takeNow: 'Creane una ora',
    backUpNow: 'Esegui ora',
    done: 'Fatto',
    noBackup:
      'Nessun backup ha ancora lasciato questa macchina. Se il disco si guasta si perde tutto, anche le istantanee.',
    setUp:
      'Sulla macchina, indica una cartella su un altro disco, o un server. Riceverai una chiave di recupero: conservala altrove.',
  },
  fr: {
    snapshots: 'Instantanés',
    snapshotsWhat: 'Des copies sur cette machine, d’où les membres récupèrent leurs fichiers.',
    backup: 'Sauvegarde',
    backupWhat:
      'Une copie de tout sur un autre disque ou une autre machine, pour le jour où celle-ci tombera en panne.',
    daily: 'Chaque jour',
    notDaily: 'Seulement sur demande',
    last: (when) => `Dernière fois : ${when}`,
    never: 'Rien pour l’instant',
    failed: 'La dernière tentative a échoué',
    running: 'En cours',
    takeNow: 'En prendre un',
    backUpNow: 'Sauvegarder maintenant',
    done: 'Terminé',
    noBackup:
      'Aucune sauvegarde n’a encore quitté cette machine. Si son disque lâche, tout est perdu, instantanés compris.',
    setUp:
      'Sur la machine, indiquez un dossier sur un autre disque, ou un serveur. Une clé de récupération s’affiche alors : gardez-la ailleurs.',
  },
});
