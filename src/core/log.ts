import pino from 'pino';
import pretty from 'pino-pretty';
import type { Settings } from './settings.ts';

export type Log = pino.Logger;

/** Logs go to standard error: as short lines on a terminal, and as JSON anywhere else. */
export function createLog(settings: Pick<Settings, 'log_level' | 'log_format'>): Log {
  const format = settings.log_format ?? (process.stderr.isTTY ? 'pretty' : 'json');
  const destination =
    format === 'json'
      ? pino.destination({ dest: 2, sync: true })
      : pretty({
          destination: 2,
          sync: true,
          singleLine: true,
          translateTime: 'SYS:HH:MM:ss',
          colorize: process.stderr.isTTY && process.stderr.hasColors(),
        });
  return pino({ level: settings.log_level, base: null }, destination);
}
