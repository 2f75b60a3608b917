import { Inject, Injectable } from '@nestjs/common';
import { LIMITS, MindError } from '#contracts';
import { cancelled } from '#platform/bus';
import { CONFIG, type Config } from '#platform/config';
import { gauge } from '#platform/telemetry';

interface Line {
  running: number;
  /** Oldest first. */
  queued: Set<() => void>;
}

function overloaded(why: string): MindError {
  return new MindError(
    'rate_limited',
    `This workspace has too many calls under way: ${why}. Nothing was changed.`,
    {
      hint: 'Call again in a second, with fewer at once.',
      details: { retry_after_ms: 1_000 },
    },
  );
}

/**
 * Lets each workspace run only so many calls at once. The services and the database serve in order of arrival, so a busy
 * workspace's excess must wait here, where it is in nobody else's way. It has a line for each service, so that one which
 * hangs does not hold up its calls to the others.
 */
@Injectable()
export class Turns {
  private readonly lines = new Map<string, Line>();
  private queued = 0;

  constructor(@Inject(CONFIG) private readonly config: Pick<Config, 'MIND_WORKSPACE_CALLS'>) {
    gauge('mind_calls', () => [
      [[...this.lines.values()].reduce((sum, { running }) => sum + running, 0), { state: 'running' }],
      [this.queued, { state: 'queued' }],
    ]);
  }

  async take<Result>(
    name: string,
    patienceMs: number,
    work: () => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const line = this.lines.get(name) ?? { running: 0, queued: new Set() };
    this.lines.set(name, line);
    if (line.running < this.config.MIND_WORKSPACE_CALLS) line.running++;
    else await this.queue(line, patienceMs, signal);
    try {
      return await work();
    } finally {
      const [next] = line.queued;
      if (next) next();
      else if (--line.running === 0) this.lines.delete(name);
    }
  }

  /** Resolves when a call that ends has handed over its place. One that is cancelled leaves the line. */
  private queue({ queued }: Line, patienceMs: number, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) throw cancelled();
    if (queued.size >= LIMITS.queuedCalls || this.queued >= LIMITS.queuedCallsInAll)
      throw overloaded(`${queued.size} are waiting`);
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        queued.delete(start);
        this.queued--;
        clearTimeout(timer);
        signal?.removeEventListener('abort', cancel);
      };
      const cancel = (): void => {
        leave();
        reject(cancelled());
      };
      const start = (): void => resolve(leave());
      const timer = setTimeout(() => {
        leave();
        reject(overloaded('this one did not get its turn in time'));
      }, patienceMs);
      signal?.addEventListener('abort', cancel);
      queued.add(start);
      this.queued++;
    });
  }
}
