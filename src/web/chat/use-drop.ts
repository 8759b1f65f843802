import { useEffect, useEffectEvent, useState } from 'react';

/** Takes files that are dropped anywhere on the page. Gives true while some hover over it. */
export function useDrop(onDrop: (files: File[]) => void, enabled: boolean): boolean {
  const [hovering, setHovering] = useState(false);
  const dropped = useEffectEvent(onDrop);
  useEffect(() => {
    if (!enabled) return undefined;
    const ending = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        setHovering(type === 'dragover' || (type === 'dragleave' && event.relatedTarget !== null));
        if (type === 'drop') dropped([...event.dataTransfer.files]);
      };
      addEventListener(type, listener, { signal: ending.signal });
    }
    return () => ending.abort();
  }, [enabled]);
  return hovering;
}
