import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Head, RecordedEvent, Topic } from '#contracts';
import { Database, type Sql } from '#platform/database';
import { Follower } from './follower.js';
import { readBatch, targetOf } from './log-reader.js';
import { LogWatcher } from './log-watcher.js';

/** Tables that are derived from the log. */
export interface Projection {
  name: string;
  topics: readonly Topic[];
  /** Must cope with events whose text has been erased. */
  apply(transaction: Sql, workspace: string, events: RecordedEvent[]): Promise<void>;
  clear(transaction: Sql, workspace: string): Promise<void>;
}

export interface Checkpoint {
  position: number;
  /** Rises with each rebuild, so that what is derived from the tables knows to start again. */
  generation: number;
}

/** Between background batches under steady writes. Readers do not wait for it: they pull. */
const GATHER_MS = 100;
const RETRY_MS = 2_000;

const LOCK_CHECKPOINT = `
  INSERT INTO checkpoints AS checkpoint (workspace, projection) VALUES ($1, $2)
  ON CONFLICT (workspace, projection) DO UPDATE SET generation = checkpoint.generation + $3
  RETURNING position`;

/** Keeps projections current. Any replica may apply the next batch: the checkpoint's row lock picks one. */
@Injectable()
export class Projector implements OnModuleDestroy {
  private readonly followers = new Map<string, Follower>();
  private readonly background = new Map<Follower, { target: number; done?: Promise<void> }>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly database: Database,
    private readonly watcher: LogWatcher,
  ) {}

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    for (const { done } of this.background.values()) await done;
  }

  /** Keeps a projection current in the background, and reports each workspace in which it has moved on. */
  keepCurrent(projection: Projection, onProgress: (workspace: string, head: Head) => void): void {
    const heads = new Map<string, Head>();
    this.watcher.onGrowth((workspace, head) => {
      heads.set(workspace, head);
      this.chase(this.followerOf(projection, workspace), targetOf(head, projection.topics), () =>
        onProgress(workspace, heads.get(workspace) ?? head),
      );
    });
  }

  /** Resolves when the projection holds every event up to the head. */
  reach(projection: Projection, workspace: string, head: Head): Promise<void> {
    return this.followerOf(projection, workspace).reach(targetOf(head, projection.topics));
  }

  failureOf(projection: Projection, workspace: string): string | undefined {
    return this.followerOf(projection, workspace).failure;
  }

  async checkpointOf(projection: Projection, workspace: string): Promise<Checkpoint> {
    const [checkpoint] = await this.database.query<Checkpoint>(
      'SELECT position, generation FROM checkpoints WHERE workspace = $1 AND projection = $2',
      [workspace, projection.name],
    );
    return checkpoint ?? { position: 0, generation: 0 };
  }

  /** Replays the log in one transaction, so that no reader on any replica sees the tables half full. */
  rebuild(projection: Projection, workspace: string): Promise<number> {
    return this.database.transaction(async (transaction) => {
      await transaction.query(LOCK_CHECKPOINT, [workspace, projection.name, 1]);
      await projection.clear(transaction, workspace);
      for (let position = 0; ; await new Promise(setImmediate)) {
        const reached = await applyBatch(transaction, projection, workspace, position);
        if (reached === position) return position;
        position = reached;
      }
    });
  }

  private followerOf(projection: Projection, workspace: string): Follower {
    const key = `${projection.name}\n${workspace}`;
    const follower =
      this.followers.get(key) ??
      new Follower(`${projection.name} projection`, (_, target) =>
        this.advance(projection, workspace, target),
      );
    this.followers.set(key, follower);
    return follower;
  }

  private advance(projection: Projection, workspace: string, target: number): Promise<number> {
    return this.database.transaction(async (transaction) => {
      const [checkpoint] = await transaction.query<Checkpoint>(LOCK_CHECKPOINT, [
        workspace,
        projection.name,
        0,
      ]);
      const position = checkpoint?.position ?? 0;
      return position >= target ? position : applyBatch(transaction, projection, workspace, position);
    });
  }

  private chase(follower: Follower, target: number, onProgress: () => void): void {
    const running = this.background.get(follower);
    if (running) {
      running.target = target;
      return;
    }
    const job: { target: number; done?: Promise<void> } = { target };
    this.background.set(follower, job);
    job.done = (async () => {
      const { signal } = this.stopping;
      for (let reported = -1; reported < job.target && !signal.aborted;) {
        const goal = job.target;
        // The follower has logged a failure, and keeps it for `health`.
        const reached = await follower.reach(goal).then(
          () => true,
          () => false,
        );
        if (reached) {
          reported = goal;
          onProgress();
        }
        await sleep(reached ? GATHER_MS : RETRY_MS, undefined, { signal }).catch(() => undefined);
      }
      this.background.delete(follower);
    })();
  }
}

/** A batch and its checkpoint commit together. */
async function applyBatch(
  transaction: Sql,
  projection: Projection,
  workspace: string,
  after: number,
): Promise<number> {
  const events = await readBatch(transaction, workspace, projection.topics, after);
  if (events.length > 0) await projection.apply(transaction, workspace, events);
  const position = events.at(-1)?.position ?? after;
  await transaction.query('UPDATE checkpoints SET position = $3 WHERE workspace = $1 AND projection = $2', [
    workspace,
    projection.name,
    position,
  ]);
  return position;
}
