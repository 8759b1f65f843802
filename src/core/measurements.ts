import { channel } from 'node:diagnostics_channel';

/** Each string becomes a label of the metrics, so it comes from a small fixed set, and never from a user. */
export type Measurement =
  | { of: 'request'; method: string; route: string; status: number; seconds: number }
  | { of: 'tool'; tool: string; outcome: string; seconds: number }
  | { of: 'reconcile'; action: string; seconds: number }
  | { of: 'security'; event: string }
  | { of: 'tokens'; input: number; cached: number; output: number };

const measurements = channel('berth.measurements');

export function measure(measurement: Measurement): void {
  measurements.publish(measurement);
}

/** Until the returned function is called. */
export function onMeasurement(listener: (measurement: Measurement) => void): () => void {
  const forward = (message: unknown): void => listener(message as Measurement);
  measurements.subscribe(forward);
  return () => void measurements.unsubscribe(forward);
}

/** `start` is from `performance.now()`. */
export function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}
