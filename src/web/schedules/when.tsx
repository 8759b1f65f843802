import { type ReactNode, useState } from 'react';
import type { Schedule, ScheduleInput } from '../../schedules/schedule.ts';
import { useFormat } from '../i18n/format.ts';
import styles from '../settings/settings.module.css';
import { Checkbox, Input, Select } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { Refusal } from '../ui/problem.tsx';
import { useScheduleWords } from './words.ts';

type Choice = keyof ReturnType<typeof useScheduleWords>['choices'];

const WEEK = [1, 2, 3, 4, 5, 6, 0];
const WEEKDAYS = WEEK.slice(0, 5);
const INTERVALS = ['*/5 * * * *', '*/15 * * * *', '*/30 * * * *', '0 * * * *', '0 */6 * * *'];
const MONTH = Object.fromEntries(Array.from({ length: 31 }, (_, day) => [day + 1, String(day + 1)]));

export function WhenFields({ start, zone }: { start?: Schedule; zone: string }): ReactNode {
  const [words, format] = [useScheduleWords(), useFormat()];
  const [choice, setChoice] = useState(choiceOf(start));
  const repeat = start?.repeat;
  const labels = [
    ...[5, 15, 30].map(words.everyMinutes),
    ...[1, 6].map((count) => words.everyHours(count, '00')),
  ];
  return (
    <>
      <div className={styles.fields}>
        <Select
          label={words.when}
          name="choice"
          options={words.choices}
          value={choice}
          onChange={({ target }) => setChoice(target.value as Choice)}
        />
        {['day', 'week', 'month'].includes(choice) && (
          <Input
            label={words.time}
            hint={zone}
            name="time"
            type="time"
            defaultValue={repeat && 'time' in repeat ? repeat.time : '09:00'}
          />
        )}
        {choice === 'once' && (
          <Input
            label={words.moment}
            hint={zone}
            name="at"
            type="datetime-local"
            defaultValue={typed(start, zone)}
          />
        )}
        {choice === 'often' && (
          <Select
            label={words.howOften}
            name="cron"
            options={Object.fromEntries(INTERVALS.map((cron, index) => [cron, labels[index] ?? cron]))}
            defaultValue={INTERVALS.find((cron) => cron === start?.cron) ?? '0 * * * *'}
          />
        )}
      </div>
      {choice === 'week' && (
        <fieldset className={styles.choices}>
          <legend>{words.days}</legend>
          {WEEK.map((day) => (
            <Checkbox
              key={day}
              label={format.weekday(day)}
              name="days"
              value={day}
              defaultChecked={(repeat?.every === 'week' ? repeat.days : WEEKDAYS).includes(day)}
            />
          ))}
        </fieldset>
      )}
      {choice === 'month' && (
        <Select
          label={words.day}
          hint={words.dayHint}
          name="day"
          options={{ ...MONTH, last: words.lastDay }}
          defaultValue={repeat?.every === 'month' ? repeat.day : 1}
        />
      )}
      {choice === 'cron' && (
        <Input
          label={words.cron}
          hint={words.cronHint}
          name="cron"
          verbatim
          defaultValue={start?.cron ?? ''}
        />
      )}
    </>
  );
}

export function whenOf(fields: Fields, noDay: string, zone: string, start?: Schedule): ScheduleInput {
  const choice = fields.text('choice');
  // A time that has passed would be refused, though only the text was changed.
  if (choice === 'once') return fields.text('at') === typed(start, zone) ? {} : { at: fields.text('at') };
  if (fields.has('cron')) return { cron: fields.text('cron') };
  if (choice === 'week' && !fields.has('days')) throw new Refusal(noDay);
  const [hour, minute] = fields.text('time').split(':').map(Number);
  const day = fields.text('day').replace('last', 'L') || '*';
  return { cron: `${minute} ${hour} ${day} * ${fields.all('days').join() || '*'}` };
}

function choiceOf(start: Schedule | undefined): Choice {
  if (!start) return 'day';
  if (start.cron === null) return 'once';
  if (INTERVALS.includes(start.cron)) return 'often';
  return start.repeat && 'time' in start.repeat ? start.repeat.every : 'cron';
}

/** As the field holds it. Swedish dates are in the order of ISO 8601. */
function typed(start: Schedule | undefined, timeZone: string): string {
  return start?.at
    ? new Date(start.at).toLocaleString('sv', { timeZone }).slice(0, 16).replace(' ', 'T')
    : '';
}
