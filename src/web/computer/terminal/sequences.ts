const ARROWS = { left: 'D', down: 'B', up: 'A', right: 'C' };

/** A full-screen program asks for the `application` form. */
export function arrow(direction: keyof typeof ARROWS, application: boolean): string {
  return `\x1b${application ? 'O' : '['}${ARROWS[direction]}`;
}

/** What a key sends while Ctrl is held. One that has no such form is sent as it is. */
export function withControl(key: string): string {
  if (/^[ @-_a-z]$/.test(key)) return String.fromCharCode(key.charCodeAt(0) & 0x1f);
  const isArrow = key.startsWith('\x1b') && /^[[O][A-D]$/.test(key.slice(1));
  return isArrow ? `\x1b[1;5${key.at(-1)}` : key;
}
