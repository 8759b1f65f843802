import { FIRST_DELEGATION_TABLES } from './agents-schema.ts';
import { FIRST_CONVERSATION_TABLES } from './chat-schema.ts';
import { FIRST_MEMORY_TABLES, FIRST_TEXT_VECTOR_TABLE } from './memory-schema.ts';
import { FIRST_SCHEDULE_TABLES } from './schedules-schema.ts';

/** The migrations of each user.db. A released entry never changes. */
export const USER_MIGRATIONS = [
  `${FIRST_MEMORY_TABLES}; ${FIRST_TEXT_VECTOR_TABLE}; ${FIRST_CONVERSATION_TABLES}; ${FIRST_DELEGATION_TABLES};
  ${FIRST_SCHEDULE_TABLES}`,
];
