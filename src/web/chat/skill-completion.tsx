import { useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { berth } from '../api.ts';
import styles from './composer.module.css';
import { useChatWords } from './words.ts';

interface Completion {
  /** For the text box. */
  aria: { 'aria-controls'?: string; 'aria-activedescendant'?: string };
  /** Gives true if the key was for the list. */
  onKey(event: KeyboardEvent): boolean;
  list: ReactNode;
}

const SHOWN = 6;

/** Offers skills while the text is a slash and the start of a word. */
export function useSkillCompletion(
  text: string,
  project: string | undefined,
  onPick: (text: string) => void,
): Completion {
  const [words, id] = [useChatWords(), useId()];
  const [moved, move] = useState({ text: '', index: 0, dismissed: false });
  const typed = /^\/([^\s/]*)$/.exec(text)?.[1]?.toLowerCase();
  const { data } = useQuery({
    queryKey: ['chat-skills', { project }],
    queryFn: () => berth.chat.skills({ project }),
    enabled: typed !== undefined,
  });
  const { index, dismissed } = moved.text === text ? moved : { index: 0, dismissed: false };
  const skills = (typed === undefined || dismissed ? [] : (data?.skills ?? []))
    .filter((skill) => skill.id.includes(typed ?? ''))
    .sort((a, b) => a.id.indexOf(typed ?? '') - b.id.indexOf(typed ?? ''))
    .slice(0, SHOWN);
  const current = skills[index];
  if (!current) return { aria: {}, onKey: () => false, list: null };

  return {
    aria: { 'aria-controls': id, 'aria-activedescendant': `${id}-${index}` },
    onKey({ key, shiftKey }) {
      const step = { ArrowDown: 1, ArrowUp: skills.length - 1 }[key];
      if (step !== undefined) move({ text, index: (index + step) % skills.length, dismissed: false });
      else if (key === 'Escape') move({ text, index, dismissed: true });
      else if (!shiftKey && (key === 'Enter' || key === 'Tab')) onPick(`/${current.id} `);
      else return false;
      return true;
    },
    list: (
      <div id={id} className={styles.skills} role="listbox" aria-label={words.skills}>
        {skills.map((skill, at) => (
          <div
            key={skill.id}
            id={`${id}-${at}`}
            role="option"
            tabIndex={-1}
            aria-selected={at === index}
            // Before the click, which would take the focus from the text.
            onMouseDown={(event) => {
              event.preventDefault();
              onPick(`/${skill.id} `);
            }}
          >
            <b>/{skill.id}</b> <small className="one-line">{skill.description}</small>
          </div>
        ))}
      </div>
    ),
  };
}
