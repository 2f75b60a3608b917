import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Head, RecordedEvent, Topic } from '#contracts';
import { deadline } from '#platform/bus';
import { Database, type Sql } from '#platform/database';
import { gauge, inSpans } from '#platform/telemetry';
import { Follower } from './follower.js';
import { readBatch, targetOf } from './log-reader.js';
import { refuseGaps } from './log-transfer.js';
import { LogWatcher } from './log-watcher.js';

/** One copy of a workspace's rows. A rebuild fills a new generation beside the live one, and then switches. */
export interface Shelf {
  workspace: string;
  generation: number;
}

/** Tables that are derived from the log. */
export interface Projection {
  name: string;
  topics: readonly Topic[];
  /** Must cope with events whose text has been erased. */
  apply(transaction: Sql, shelf: Shelf, events: RecordedEvent[]): Promise<void>;
  /** Deletes a bounded number of rows of earlier generations. False when there were none left. */
  discardBefore(sql: Sql, shelf: Shelf): Promise<boolean>;
}

export interface Checkpoint {
  position: number;
  generation: number;
}

/** An SQL condition for the live rows of the workspace in `$1`. Being part of the reader's statement, it cannot race a switch. */
export function liveRowsOf({ name }: Projection): string {
  return `workspace = $1 AND generation = (SELECT generation FROM checkpoints WHERE workspace = $1 AND projection = '${name}')`;
}

/** Background work towards the latest head that is known. */
interface Chase {
  head: Head;
}

/** Between background batches under steady writes. Readers do not wait for it: they pull. */
const GATHER_MS = 100;
const RETRY_MS = 2_000;
const CATCH_UP_MS = 1_000;

const LAG = `
  SELECT coalesce(sum(greatest(0, target - coalesce(checkpoint.position, 0))), 0)::bigint AS lag FROM log_heads AS head
  CROSS JOIN LATERAL (SELECT max((head.topics ->> topic)::bigint) AS target FROM unnest($2::text[]) AS topic) AS wanted
  LEFT JOIN checkpoints AS checkpoint ON checkpoint.workspace = head.workspace AND projection = $1`;

/** Keeps projections current. Any replica may apply the next batch: the checkpoint's row lock picks one. */
@Injectable()
export class Projector implements OnModuleDestroy {
  private readonly followers = new Map<string, Follower>();
  private readonly chases = new Map<Follower, Chase>();
  private stopped = false;

  constructor(
    private readonly database: Database,
    private readonly watcher: LogWatcher,
  ) {
    watcher.onRewind((workspace) => this.forget(workspace));
  }

  onModuleDestroy(): void {
    this.stopped = true;
  }

  /** Keeps a projection current in the background, and reports each workspace in which it has moved on. */
  keepCurrent(projection: Projection, onProgress: (workspace: string, head: Head) => void): void {
    this.measure(projection);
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

  /** For `health`. Whatever stops a projection from catching up in a moment shows as lag or as a failure. */
  async statusOf(
    projection: Projection,
    workspace: string,
    head: Head,
  ): Promise<{ state: 'up' | 'stuck'; lag: number; error?: string }> {
    await deadline(
      this.reach(projection, workspace, head),
      CATCH_UP_MS,
      () => new Error('still behind'),
    ).catch(() => undefined);
    const error = this.failureOf(projection, workspace);
    const lag = Math.max(
      0,
      targetOf(head, projection.topics) - (await this.checkpointOf(projection, workspace)).position,
    );
    return { state: error && lag > 0 ? 'stuck' : 'up', lag, ...(lag > 0 && { error }) };
  }

  async checkpointOf(projection: Projection, workspace: string): Promise<Checkpoint> {
    const [checkpoint] = await this.database.query<Checkpoint>(
      'SELECT position, generation FROM checkpoints WHERE workspace = $1 AND projection = $2',
      [workspace, projection.name],
    );
    return checkpoint ?? { position: 0, generation: 0 };
  }

  /** Replays the log while readers go on with the old rows. Returns the position at which they were switched. */
  async rebuild(projection: Projection, workspace: string): Promise<number> {
    await refuseGaps(this.database, workspace);
    const [drawn] = await this.database.query<{ generation: number }>(
      "SELECT nextval('projection_generations') AS generation",
    );
    const shelf = { workspace, generation: drawn?.generation ?? 0 };
    const { position: goal } = await this.checkpointOf(projection, workspace);
    const nearly = await replay(goal, 0, (after) =>
      this.database.transaction((sql) => applyBatch(sql, projection, shelf, after)),
    );
    const live = await this.database.transaction(async (sql) => {
      const current = await lockCheckpoint(sql, projection, workspace);
      // A rebuild that began later has finished first.
      if (current.generation > shelf.generation) return current;
      // Readers have been promised the live position, so the new rows must take in what was written meanwhile.
      const position = await replay(current.position, nearly, (after) =>
        applyBatch(sql, projection, shelf, after),
      );
      return saveCheckpoint(sql, projection, shelf, position);
    });
    while (await projection.discardBefore(this.database, { workspace, generation: live.generation }));
    return live.position;
  }

  private measure({ name, topics }: Projection): void {
    const labels = { projection: name };
    gauge('mind_projection_lag', async () => {
      const [row] = await this.database.query<{ lag: number }>(LAG, [name, topics]);
      return [[row?.lag ?? 0, labels]];
    });
    gauge('mind_projections_stuck', () => [
      [
        [...this.followers].filter(([key, { failure }]) => failure && key.startsWith(`${name}\n`)).length,
        labels,
      ],
    ]);
  }

  /** The tables and their checkpoints went back with the log, so only the memory of how far they were is wrong. */
  private forget(workspace: string): void {
    for (const [key, follower] of this.followers) {
      if (!key.endsWith(`\n${workspace}`)) continue;
      this.followers.delete(key);
      this.chases.delete(follower);
    }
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

  /** A batch and its checkpoint commit together. */
  private advance(projection: Projection, workspace: string, target: number): Promise<number> {
    return this.database.transaction(async (sql) => {
      const { position, generation } = await lockCheckpoint(sql, projection, workspace);
      if (position >= target) return position;
      const shelf = { workspace, generation };
      const reached = await applyBatch(sql, traced(projection), shelf, position);
      return (await saveCheckpoint(sql, projection, shelf, reached)).position;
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
      const isWanted = (): boolean => this.chases.has(follower) && !this.stopped;
      for (let reached: Head | undefined; reached !== chase.head && isWanted();) {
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

/** Shows in the trace of each call whose events it applies. A rebuild does not. */
function traced(projection: Projection): Projection {
  const apply: Projection['apply'] = (sql, shelf, events) =>
    inSpans(
      `project ${projection.name}`,
      events.map(({ traceparent }) => traceparent),
      () => projection.apply(sql, shelf, events),
    );
  return { ...projection, apply };
}

async function applyBatch(sql: Sql, projection: Projection, shelf: Shelf, after: number): Promise<number> {
  const events = await readBatch(sql, shelf.workspace, projection.topics, after);
  if (events.length > 0) await projection.apply(sql, shelf, events);
  return events.at(-1)?.position ?? after;
}

async function lockCheckpoint(sql: Sql, { name }: Projection, workspace: string): Promise<Checkpoint> {
  const [checkpoint] = await sql.query<Checkpoint>(
    `INSERT INTO checkpoints AS checkpoint (workspace, projection) VALUES ($1, $2)
     ON CONFLICT (workspace, projection) DO UPDATE SET position = checkpoint.position
     RETURNING position, generation`,
    [workspace, name],
  );
  if (!checkpoint) throw new Error('the checkpoint row was not returned');
  return checkpoint;
}

async function saveCheckpoint(
  sql: Sql,
  { name }: Projection,
  { workspace, generation }: Shelf,
  position: number,
): Promise<Checkpoint> {
  await sql.query(
    'UPDATE checkpoints SET position = $3, generation = $4 WHERE workspace = $1 AND projection = $2',
    [workspace, name, position, generation],
  );
  return { position, generation };
}

/** Takes steps from a position until the goal, or the end of the log, is reached. */
async function replay(goal: number, from: number, step: (after: number) => Promise<number>): Promise<number> {
  for (let position = from; ;) {
    const reached = await step(position);
    if (reached >= goal || reached === position) return reached;
    position = reached;
  }
}
