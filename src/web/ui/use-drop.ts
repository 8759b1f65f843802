import { useEffect, useEffectEvent, useState } from 'react';

/**
 * Takes files that are dropped anywhere in the window, and gives true while some hover over it. It does so even
 * where `onDrop` has no use for them: the browser would leave the app to show what was dropped.
 */
export function useDrop(onDrop: (dropped: DataTransfer) => unknown): boolean {
  const [hovering, setHovering] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    const { type, dataTransfer, relatedTarget } = event;
    if (!dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setHovering(type === 'dragover' || (type === 'dragleave' && relatedTarget !== null));
    if (type === 'drop') onDrop(dataTransfer);
  });
  useEffect(() => {
    const ending = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, (event) => onDrag(event), { signal: ending.signal });
    return () => ending.abort();
  }, []);
  return hovering;
}
