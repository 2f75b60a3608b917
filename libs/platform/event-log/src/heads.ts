import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type Head, rewoundAt } from '#contracts';
import { Database, prepared } from '#platform/database';
import { gauge, logger } from '#platform/telemetry';
import { headColumns, headOf, type HeadRow, type Mark } from './marks.js';
import { type Loss, recordRewind } from './rewind.js';

const READ = `SELECT head.workspace, ${headColumns('$1::jsonb -> head.workspace')} FROM log_heads AS head`;
const READ_SOME = prepared(`${READ} WHERE head.workspace = ANY ($2)`);
const REPORTED_FOR_MS = 3_600_000;

/** What this process knows of one workspace's log. */
interface Known {
  furthest: number;
  rewoundAt: number;
  /** In rising order: the last one that was found in the log, and those that have been heard of since. */
  marks: Mark[];
}

/** A head as it was read, which is of no use until a loss has been recorded. */
export type Reading = { head: Head } | { loss: Loss };

/**
 * Reads heads, and notices when a database has gone back in time, as after a failover to a lagging replica. Each read,
 * and each append, also looks for the events that this process has known of. If one is gone, the log gets the event
 * `log.rewound`, and every process that sees it in a head drops what it has derived from that workspace.
 */
@Injectable()
export class Heads implements OnModuleInit {
  private readonly known = new Map<string, Known>();
  private readonly listeners: ((workspace: string) => void)[] = [];
  private readonly recoveries = new Map<string, Promise<void>>();
  private readonly recentlyRewound = new LRUCache<string, true>({ ttl: REPORTED_FOR_MS, ttlAutopurge: true });

  constructor(private readonly database: Database) {}

  onModuleInit(): void {
    gauge('mind_recent_rewinds', () => [[this.recentlyRewound.size]]);
  }

  /** The listener runs before any call is handled with a head from after the rewind. */
  onRewind(listener: (workspace: string) => void): void {
    this.listeners.push(listener);
  }

  /** Every head that this process acts on passes through here, wherever it was read. */
  note(workspace: string, head: Head): void {
    const known = this.known.get(workspace) ?? { furthest: 0, rewoundAt: rewoundAt(head), marks: [] };
    this.known.set(workspace, known);
    if (rewoundAt(head) > known.rewoundAt) {
      known.rewoundAt = rewoundAt(head);
      known.marks = known.marks.filter(({ position }) => position >= known.rewoundAt);
      this.tellOfRewind(workspace);
    }
    const isNews = head.position > known.furthest && head.position >= known.rewoundAt;
    if (!isNews || head.at === undefined) return;
    known.furthest = head.position;
    known.marks.push({ position: head.position, at: head.at });
  }

  /** To be taken before the statement that looks for them begins, so that all of them had committed by then. */
  marksOf(workspace: string): Mark[] {
    return [...(this.known.get(workspace)?.marks ?? [])];
  }

  workspaces(): string[] {
    return [...this.known.keys()];
  }

  /** The marks were found in the log, so the last one vouches for the others from now on. */
  confirm(workspace: string, found: Mark[], head: Head): void {
    const known = this.known.get(workspace);
    const last = found.at(-1)?.position ?? 0;
    if (known) known.marks = known.marks.filter(({ position }) => position >= last);
    this.note(workspace, head);
  }

  /** Of some workspaces, or of all. One that does not exist is left out. */
  async read(workspaces?: string[]): Promise<Map<string, Reading>> {
    const marks = new Map((workspaces ?? this.workspaces()).map((name) => [name, this.marksOf(name)]));
    const given = JSON.stringify(Object.fromEntries(marks));
    const rows = workspaces
      ? await this.database.query<HeadRow & { workspace: string }>(READ_SOME, [given, workspaces])
      : await this.database.query<HeadRow & { workspace: string }>(READ, [given]);
    const readings = new Map(
      rows.map((row) => [row.workspace, this.judge(row.workspace, row, marks.get(row.workspace) ?? [])]),
    );
    for (const [workspace, { length }] of marks)
      if (length > 0 && !readings.has(workspace)) this.forget(workspace);
    return readings;
  }

  /** The head of a reading. If the log has lost its end, that is recorded first. */
  async settle(workspace: string, reading: Reading | undefined): Promise<Head | undefined> {
    if (!reading || 'head' in reading) return reading?.head;
    const recovery =
      this.recoveries.get(workspace) ??
      this.recover(workspace, reading.loss).finally(() => this.recoveries.delete(workspace));
    this.recoveries.set(workspace, recovery);
    await recovery;
    return this.current(workspace);
  }

  async current(workspace: string): Promise<Head | undefined> {
    const readings = await this.read([workspace]);
    return this.settle(workspace, readings.get(workspace));
  }

  private judge(workspace: string, row: HeadRow, marks: Mark[]): Reading {
    const head = headOf(row);
    const upTo = marks.at(-1)?.position ?? 0;
    const isRecorded = rewoundAt(head) > upTo;
    if (row.lost_at && !isRecorded) return { loss: { upTo, at: row.lost_at } };
    this.confirm(workspace, marks, head);
    return { head };
  }

  private async recover(workspace: string, loss: Loss): Promise<void> {
    const recorded = await this.database.transaction((sql) => recordRewind(sql, workspace, loss));
    if (!recorded) return;
    this.recentlyRewound.set(workspace, true);
    logger.error(
      { workspace, kept: recorded.kept, lost_up_to: loss.upTo },
      'the database has gone back in time, and acknowledged writes are lost',
    );
  }

  /** The workspace itself was created in the part that was lost. */
  private forget(workspace: string): void {
    if (!this.known.delete(workspace)) return;
    logger.error({ workspace }, 'the database has gone back to before this workspace was created');
    this.tellOfRewind(workspace);
  }

  private tellOfRewind(workspace: string): void {
    for (const listener of this.listeners) listener(workspace);
  }
}
