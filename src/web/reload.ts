const AGAIN_AFTER_MS = 10_000;

/**
 * A part of the app fails to load after an upgrade, and also when the browser runs on the box itself, where each
 * container that starts looks like a change of network. Only a new page can ask for that part again.
 */
export function reloadWhenPartsFail(): void {
  addEventListener('vite:preloadError', async () => {
    if (Date.now() - (history.state?.reloadedAt ?? 0) < AGAIN_AFTER_MS) return;
    const health = await fetch('/healthz').catch(() => undefined);
    if (!health?.ok) return;
    history.replaceState({ ...history.state, reloadedAt: Date.now() }, '');
    location.reload();
  });
}
