/** Something that a server did wrong. The message is a clause, such as "it exited with code 1". */
export class Fault extends Error {}
