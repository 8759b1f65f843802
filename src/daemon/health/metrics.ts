import { type Measurement, onMeasurement } from '../../core/measurements.ts';
import type { Status } from '../../http/routes/status.ts';
import type { Series } from './series.ts';

const BACKLOG = 5000;

/** Counts from the start, but loads prom-client only for a scrape, or once the backlog is worth folding up. */
export class Metrics {
  readonly close: () => void;
  readonly #backlog: Measurement[] = [];
  #series: Series | undefined;
  #loading: Promise<Series> | undefined;

  constructor() {
    this.close = onMeasurement((measurement) => {
      if (this.#series) this.#series.count(measurement);
      // A failure to load is for a scrape to report.
      else if (this.#backlog.length < 2 * BACKLOG && this.#backlog.push(measurement) === BACKLOG)
        this.#load().catch(() => undefined);
    });
  }

  async scrape(status: Status): Promise<string> {
    return (await this.#load()).render(status);
  }

  #load(): Promise<Series> {
    this.#loading ??= import('./series.ts').then(({ createSeries }) => {
      this.#series = createSeries();
      for (const measurement of this.#backlog.splice(0)) this.#series.count(measurement);
      return this.#series;
    });
    return this.#loading;
  }
}
