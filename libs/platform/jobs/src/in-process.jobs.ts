import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { logger } from '#platform/telemetry';
import { type JobData, type JobKind, Jobs } from './jobs.js';

/** Node takes a longer delay for a millisecond. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class InProcessJobs extends Jobs {
  private readonly kinds = new Map<string, { kind: JobKind; limit: LimitFunction }>();
  private readonly waiting = new Set<string>();
  /** The last job of each identity that has not ended. */
  private readonly unfinished = new Map<string, Promise<void>>();
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly closing = new AbortController();

  constructor() {
    super();
    // Each delayed job listens.
    setMaxListeners(0, this.closing.signal);
  }

  serve(kind: JobKind): void {
    this.kinds.set(kind.name, { kind, limit: pLimit(kind.concurrency ?? 1) });
    if (!kind.everyMs) return;
    const tick = (): void => void this.add(kind.name, {});
    this.timers.push(setTimeout(tick), setInterval(tick, Math.min(kind.everyMs, LONGEST_TIMER_MS)));
  }

  add(name: string, data: JobData, delayMs = 0): Promise<void> {
    const served = this.kinds.get(name);
    if (!served) return Promise.reject(new Error(`no job called ${name} is served`));
    const identity = JSON.stringify([name, data]);
    if (this.waiting.has(identity)) return Promise.resolve();
    this.waiting.add(identity);
    const run = async (): Promise<void> => {
      this.waiting.delete(identity);
      if (!this.closing.signal.aborted)
        await served.kind.run(data).catch((err: unknown) => logger.error({ err, job: name }, 'a job failed'));
      if (this.unfinished.get(identity) === job) this.unfinished.delete(identity);
    };
    const delay =
      delayMs > 0 && sleep(delayMs, undefined, { signal: this.closing.signal }).catch(() => undefined);
    const job: Promise<void> = Promise.all([this.unfinished.get(identity), delay]).then(() =>
      served.limit(run),
    );
    this.unfinished.set(identity, job);
    return Promise.resolve();
  }

  problem(): undefined {
    return undefined;
  }

  check(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  depths(): Promise<[string, number][]> {
    return Promise.resolve(
      [...this.kinds].map(([name, { limit }]) => [name, limit.pendingCount + limit.activeCount]),
    );
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.timers.forEach(clearTimeout);
    await Promise.all(this.unfinished.values());
  }
}
