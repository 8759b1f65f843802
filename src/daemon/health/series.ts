import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Measurement } from '../../core/measurements.ts';
import type { Status } from '../../http/routes/status.ts';
import { GAUGES } from './gauges.ts';

export interface Series {
  count(measurement: Measurement): void;
  render(status: Status): Promise<string>;
}

const BUCKETS = [0.005, 0.025, 0.1, 0.5, 1, 5, 30, 120];
// Gauges with a counter's name, which Prometheus's rules forbid.
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);

let ofProcess: Registry | undefined;

export function createSeries(): Series {
  const registry = new Registry();
  const common = (name: string, help: string, labelNames: string[] = []) => ({
    name: `berth_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const counter = (name: string, help: string, ...labels: string[]) =>
    new Counter(common(`${name}_total`, help, labels));
  const timer = (name: string, help: string, ...labels: string[]) =>
    new Histogram({ ...common(`${name}_duration_seconds`, help, labels), buckets: BUCKETS });

  const gauges = GAUGES.map((each) => ({
    ...each,
    gauge: new Gauge(common(each.name, each.help, each.labelNames)),
  }));
  const requests = counter('http_requests', 'Requests that have ended.', 'method', 'route', 'status');
  const requestTime = timer(
    'http_request',
    'Until a reply, a stream or a socket has ended.',
    'method',
    'route',
  );
  const calls = counter(
    'tool_calls',
    "Tool calls from every surface, by ok or the error's code.",
    'tool',
    'outcome',
  );
  const callTime = timer('tool_call', 'Of tool calls, with the wake of a computer.', 'tool');
  const reconcileTime = timer('reconcile', 'Of reconciles, by what they did to the container.', 'action');
  const events = counter('security_events', 'Entries made in the audit log.', 'event');
  const tokens = counter('model_tokens', 'As providers report them. Input is without the cached.', 'kind');

  return {
    count(each) {
      switch (each.of) {
        case 'request': {
          const { method, route, status } = each;
          requests.inc({ method, route, status });
          return requestTime.observe({ method, route }, each.seconds);
        }
        case 'tool':
          calls.inc({ tool: each.tool, outcome: each.outcome });
          return callTime.observe({ tool: each.tool }, each.seconds);
        case 'reconcile':
          return reconcileTime.observe({ action: each.action }, each.seconds);
        case 'security':
          return events.inc({ event: each.event });
        case 'tokens':
          // A counter throws at a negative number, and these come from a provider.
          for (const kind of ['input', 'cached', 'output'] as const)
            if (Number.isFinite(each[kind]) && each[kind] > 0) tokens.inc({ kind }, each[kind]);
      }
    },

    render(status) {
      for (const { gauge, read } of gauges) {
        const reading = read(status);
        gauge.reset();
        if (typeof reading === 'number') gauge.set(reading);
        else for (const [value, ...labels] of reading) gauge.labels(...labels).set(value);
      }
      return Registry.merge([registry, processSeries()]).metrics();
    },
  };
}

/**
 * Not before a scrape, since watching the event loop wakes the daemon all the time. prom-client cannot stop that,
 * so the daemon that follows a restore shares these with the one before.
 */
function processSeries(): Registry {
  if (ofProcess) return ofProcess;
  ofProcess = new Registry();
  collectDefaultMetrics({ register: ofProcess, eventLoopMonitoringPrecision: 20 });
  for (const name of MISNAMED) ofProcess.removeSingleMetric(name);
  return ofProcess;
}
