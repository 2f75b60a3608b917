import { logger } from '#platform/telemetry';
import { type Place, rowKey } from './place.js';

const GATHERED_MS = 500;

/** Collects signs of life for a moment, and has them written in one statement. That spares the database a write for each. */
export class Gathering {
  private places = new Map<string, Place>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly write: (places: Place[]) => Promise<void>) {}

  add(place: Place): void {
    this.places.set(rowKey(place), place);
    this.timer ??= setTimeout(() => void this.flush(), GATHERED_MS).unref();
  }

  /** For a place of which something newer is about to be written. */
  drop(place: Place): void {
    this.places.delete(rowKey(place));
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private async flush(): Promise<void> {
    const places = [...this.places.values()];
    this.places = new Map();
    this.timer = undefined;
    if (places.length === 0) return;
    await this.write(places).catch((err: unknown) => logger.warn({ err }, 'presence was not recorded'));
  }
}
