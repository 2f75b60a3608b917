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

/** Background work towards the latest head that is known. */
interface Chase {
  head: Head;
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
  private readonly chases = new Map<Follower, Chase>();
  private stopped = false;

  constructor(
    private readonly database: Database,
    private readonly watcher: LogWatcher,
  ) {}

  onModuleDestroy(): void {
    this.stopped = true;
  }

  /** Keeps a projection current in the background, and reports each workspace in which it has moved on. */
  keepCurrent(projection: Projection, onProgress: (workspace: string, head: Head) => void): void {
    this.watcher.onGrowth((workspace, head) => {
      const follower = this.followerOf(projection, workspace);
      const running = this.chases.get(follower);
      if (running) running.head = head;
      else this.startChase(follower, projection, head, (reached) => onProgress(workspace, reached));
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

  private startChase(
    follower: Follower,
    { topics }: Projection,
    head: Head,
    onProgress: (head: Head) => void,
  ): void {
    const chase: Chase = { head };
    const run = async (): Promise<void> => {
      for (let reached: Head | undefined; reached !== chase.head && !this.stopped;) {
        const goal = chase.head;
        // The follower has logged a failure, and keeps it for `health`.
        reached = await follower.reach(targetOf(goal, topics)).then(
          () => goal,
          () => undefined,
        );
        if (reached) onProgress(reached);
        await sleep(reached ? GATHER_MS : RETRY_MS, undefined, { ref: false });
      }
      this.chases.delete(follower);
    };
    this.chases.set(follower, chase);
    void run();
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
