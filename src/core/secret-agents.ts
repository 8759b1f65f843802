/** Who gets a new secret: those that a person talks to. A task agent may be given anybody's text. */
export const SECRET_AGENTS = ['assistant', 'kid', 'project-coordinator'];
