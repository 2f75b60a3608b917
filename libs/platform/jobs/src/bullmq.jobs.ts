import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { messageOf, MindError } from '#contracts';
import { StartupError } from '#platform/config';
import { logger } from '#platform/telemetry';
import { type JobData, type JobKind, Jobs } from './jobs.js';
import {
  checkRedis,
  CLUSTER_REFUSAL,
  isFull,
  isReadOnly,
  type RedisState,
  refusalFor,
} from './redis-check.js';

const CONNECT_MS = 5_000;
const CHECK_MS = 2_000;
/** How long `health` waits for a check. After that, the last one counts. */
const PATIENCE_MS = 1_000;
const RECONNECT_MS = 500;
/** What ioredis takes for "connect again, and then repeat the command". */
const REPEAT = 2;
const FORGOTTEN = { removeOnComplete: true, removeOnFail: true };

function notQueued(problem: string): MindError {
  return new MindError('unavailable', `No job can be queued: ${problem}.`, { hint: 'Call health.' });
}

export class BullmqJobs extends Jobs {
  /** Whoever adds a job is told at once that Redis is away. Workers wait for it. */
  private readonly producer: Redis;
  private readonly consumer: Redis;
  private readonly queues = new Map<string, { kind: JobKind; queue: Queue; worker: Worker }>();
  private readonly running = new Set<Promise<void>>();
  private readonly firstAttempt: Promise<unknown>;
  private readonly checker: NodeJS.Timeout;
  private readonly checkKey: string;
  private checking?: Promise<void>;
  private state: RedisState = {};
  private failure = 'not connected yet';

  /** The prefix keeps apart the clusters that share one Redis. */
  constructor(
    url: string,
    private readonly prefix: string,
  ) {
    super();
    const { protocol, hostname } = new URL(url);
    // ioredis sends no server name, by which hosted servers and proxies choose their certificate.
    const named = protocol === 'rediss:' &&
      !isIP(hostname.replace(/^\[|\]$/g, '')) && { tls: { servername: hostname } };
    const common = { ...named, retryStrategy: () => RECONNECT_MS };
    this.producer = new Redis(url, { ...common, enableOfflineQueue: false, reconnectOnError: isReadOnly });
    this.consumer = new Redis(url, {
      ...common,
      maxRetriesPerRequest: null,
      // BullMQ's workers repeat a refused command without a pause.
      reconnectOnError: (error) => (isReadOnly(error) || isFull(error)) && REPEAT,
    });
    this.checkKey = `${prefix}:check:${randomUUID()}`;
    this.consumer.on('error', (error) => this.note(error));
    this.producer.on('error', (error) => {
      this.note(error);
      this.state = { refusal: this.unreachable() };
    });
    this.firstAttempt = once(this.producer, 'ready', { signal: AbortSignal.timeout(CONNECT_MS) }).then(
      () => this.refresh(),
      () => undefined,
    );
    this.producer.on('ready', () => void this.refresh());
    this.checker = setInterval(() => void this.refresh(), CHECK_MS).unref();
  }

  /** No wait mends that, so it stops the start. If Redis is away now, `health` says it later. */
  async refuseCluster(): Promise<void> {
    await this.firstAttempt;
    if (this.state.refusal !== CLUSTER_REFUSAL) return;
    await this.close();
    throw new StartupError(`${CLUSTER_REFUSAL}.`);
  }

  serve(kind: JobKind): void {
    const { name, concurrency = 1 } = kind;
    const queue = new Queue(name, {
      connection: this.producer,
      prefix: this.prefix,
      defaultJobOptions: FORGOTTEN,
    });
    const worker = new Worker<JobData>(name, ({ data }) => this.run(kind, data), {
      connection: this.consumer,
      prefix: this.prefix,
      concurrency,
    });
    queue.on('error', (error) => this.note(error));
    worker.on('error', (error) => this.note(error));
    this.queues.set(name, { kind, queue, worker });
    if (!this.problem()) this.schedule(kind, queue);
  }

  async add(name: string, data: JobData, delay = 0): Promise<void> {
    const queue = this.queues.get(name)?.queue;
    if (!queue) throw new Error(`no job called ${name} is served`);
    await this.firstAttempt;
    const problem = this.problem();
    if (problem) throw notQueued(problem);
    const deduplication = { id: hash('sha1', JSON.stringify(data)), keepLastIfActive: true };
    await queue.add(name, data, { delay, deduplication }).catch((error: unknown) => {
      throw notQueued(refusalFor(error));
    });
  }

  problem(): string | undefined {
    const { refusal } = this.state;
    // A read-only server is left and tried again all the time, which is not what is wrong.
    if (this.producer.status === 'ready' || isReadOnly(refusal)) return refusal;
    return this.unreachable();
  }

  async check(): Promise<string | undefined> {
    await Promise.race([this.refresh(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    return this.problem() ?? this.state.risk;
  }

  depths(): Promise<[string, number][]> {
    const queues = this.problem() ? [] : [...this.queues];
    return Promise.all(
      queues.map(async ([name, { queue }]) => [name, await queue.getJobCountByTypes('waiting', 'active')]),
    );
  }

  async close(): Promise<void> {
    // A graceful close would wait for a Redis that is away, or that refuses.
    const force = this.problem() !== undefined;
    clearInterval(this.checker);
    await Promise.all([...this.queues.values()].map(({ worker }) => worker.close(force)));
    await Promise.all(this.running);
    this.producer.disconnect();
    this.consumer.disconnect();
  }

  private async run({ name, run }: JobKind, data: JobData): Promise<void> {
    const job = run(data).catch((err: unknown) => logger.error({ err, job: name }, 'a job failed'));
    this.running.add(job);
    await job;
    this.running.delete(job);
  }

  private refresh(): Promise<void> {
    if (this.producer.status !== 'ready') return Promise.resolve();
    return (this.checking ??= checkRedis(this.producer, this.checkKey).then((state) => {
      this.checking = undefined;
      this.adopt(state);
    }));
  }

  private adopt(state: RedisState): void {
    const before = this.state;
    this.state = state;
    const reason = state.refusal ?? state.risk;
    if (reason && reason !== (before.refusal ?? before.risk))
      logger.warn({ reason }, 'the job queue has a problem');
    // A schedule makes its next job only when one starts, so a refused write ends it.
    const mayLackSchedules = state.hasForgotten === true || before.refusal !== undefined;
    if (mayLackSchedules && !state.refusal)
      for (const { kind, queue } of this.queues.values()) this.schedule(kind, queue);
  }

  private schedule({ name, everyMs }: JobKind, queue: Queue): void {
    if (everyMs)
      queue
        .upsertJobScheduler(name, { every: everyMs }, { data: {}, opts: FORGOTTEN })
        .catch((error: unknown) => this.note(error));
  }

  private unreachable(): string {
    return `Redis cannot be reached (${this.failure})`;
  }

  private note(error: unknown): void {
    const reason = messageOf(error);
    if (reason !== this.failure) logger.warn({ reason }, 'the job queue has a problem');
    this.failure = reason;
  }
}
