/** A style element that a library makes must carry this, or the page's policy ignores it. */
export const STYLE_NONCE = document.querySelector<HTMLElement>('meta[name="style-nonce"]')?.nonce ?? '';
