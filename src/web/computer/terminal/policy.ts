import { STYLE_NONCE } from '../../styles/nonce.ts';

/**
 * xterm knows nothing of the page's policy, which ignores any style attribute, and a style element with no nonce.
 * Its option `documentOverride` reaches neither its scrollbar nor its text.
 */
export function openUnderPolicy(open: () => void): void {
  // It colours its text this way for as long as it is open.
  HTMLSpanElement.prototype.setAttribute = setAttribute;
  Object.assign(document, { createElement });
  try {
    open();
  } finally {
    Reflect.deleteProperty(document, 'createElement');
  }
}

function createElement(tag: string): HTMLElement {
  const element = Document.prototype.createElement.call(document, tag);
  if (tag === 'style') element.nonce = STYLE_NONCE;
  return element;
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
