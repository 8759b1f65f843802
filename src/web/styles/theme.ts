import { createPreference } from '../store.ts';

export const THEMES = ['system', 'light', 'dark'] as const;

export const theme = createPreference('theme', THEMES, 'system', (choice) => {
  document.documentElement.dataset.theme = choice;
});
