import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import pLimit from 'p-limit';
import type { RecordedEvent } from '#contracts';
import { CONFIG, type Config } from '#platform/config';
import { Database } from '#platform/database';
import { endsOfLogs, LogReader, LogWatcher } from '#platform/event-log';
import { StorageHealth } from '#platform/runtime';
import { gauge, logger } from '#platform/telemetry';
import { ASIDE, BackupFolder, ERASURES, folderNameOf, folderNamesIn } from './backup-folder.js';
import { Seal } from './seal.js';

const LOOK_MS = 1_000;
const MOST_SEGMENTS = 500;
/** A try that failed is repeated after so many times as long as it took. */
const RETRY_FACTOR = 20;
/** Erased text is still in dead rows and in the write-ahead log. A checkpoint deletes that log's finished files. */
const DROP_OLD_ROWS = ['VACUUM', 'SELECT pg_switch_wal()', 'CHECKPOINT'];

interface Kept {
  folder: BackupFolder;
  isWhole: boolean;
  /** Up to here the log has no erasure that the folder lacks. */
  looked: number;
  savedAt: number;
}

/** Keeps a backup of each workspace, from which a damaged database is healed. An erasure has it written anew. */
@Injectable()
export class SoloBackup implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly kept = new Map<string, Kept>();
  /** The latest position of each workspace that is not saved, and since when it is not. */
  private readonly unsaved = new Map<string, { position: number; since: number }>();
  /** When to try again, for each workspace whose last try failed. */
  private readonly failed = new Map<string, number>();
  private readonly inTurn = pLimit(1);
  private timer?: NodeJS.Timeout;

  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly database: Database,
    private readonly reader: LogReader,
    private readonly watcher: LogWatcher,
    private readonly health: StorageHealth,
  ) {}

  onApplicationBootstrap(): void {
    if (this.config.MIND_DATABASE_URL) return;
    this.watcher.onGrowth((workspace, { position }) =>
      this.unsaved.set(workspace, { since: Date.now(), ...this.unsaved.get(workspace), position }),
    );
    this.timer = setInterval(() => {
      if (this.inTurn.activeCount === 0) void this.inTurn(() => this.round());
    }, LOOK_MS);
    this.health.ofBackup = (workspace) => this.faultOf(workspace);
    gauge('mind_backup_age_seconds', () => [
      [Math.max(0, ...[...this.unsaved.values()].map(({ since }) => Date.now() - since)) / 1_000],
    ]);
  }

  /** No call is answered any more, so what is saved now is all that was acknowledged. */
  async onModuleDestroy(): Promise<void> {
    if (!this.timer) return;
    clearInterval(this.timer);
    try {
      const ends = await endsOfLogs(this.database);
      for (const workspace of ends.keys()) await this.inTurn(() => this.tend(workspace, true));
      if (this.failed.size === 0) new Seal(this.config.MIND_HOME).write(ends);
    } catch (err) {
      logger.error({ err }, 'the backups could not be completed');
    }
  }

  private async faultOf(workspace: string): Promise<string | undefined> {
    if (this.failed.has(workspace)) return "The backup cannot be written. The server's log has the cause.";
    // Every workspace shows it, since the database may no longer have the one that it is of.
    const names = await folderNamesIn(this.config.MIND_HOME);
    if (!names.some((name) => name.includes(ASIDE))) return undefined;
    return `A backup that the database did not match was set aside, under backups in MIND_HOME with an ${ASIDE} in its name. Run \`mind restore\` on that folder, and then delete it.`;
  }

  private async round(): Promise<void> {
    for (const workspace of new Set([...this.unsaved.keys(), ...this.failed.keys()]))
      if (Date.now() >= (this.failed.get(workspace) ?? 0)) await this.tend(workspace, false);
  }

  private async tend(workspace: string, isLast: boolean): Promise<void> {
    const began = Date.now();
    try {
      await this.saveIfDue(workspace, isLast);
      this.failed.delete(workspace);
    } catch (err) {
      if (isLast || !this.failed.has(workspace))
        logger.error({ err, workspace }, 'the backup could not be brought up to date');
      this.failed.set(workspace, Date.now() + RETRY_FACTOR * (Date.now() - began));
    }
  }

  private async saveIfDue(workspace: string, isLast: boolean): Promise<void> {
    const kept = await this.open(workspace);
    const { folder } = kept;
    const upTo = (await this.reader.head(workspace))?.position ?? 0;
    const hasNew = async (types: RecordedEvent['type'][]): Promise<boolean> =>
      (await this.reader.count(workspace, { types, after: kept.looked, before: upTo + 1 })) > 0;
    const isErased = await hasNew(ERASURES);
    const needsRewrite = isErased || !kept.isWhole || folder.chain.length >= MOST_SEGMENTS;
    const isDue =
      isLast || Date.now() - kept.savedAt >= this.config.MIND_BACKUP_EVERY || (await hasNew(['key.revoked']));

    const saves = needsRewrite || (isDue && upTo > folder.upTo);
    if (saves) {
      if (needsRewrite) await folder.rewrite(this.database, workspace, upTo);
      else await folder.extend(this.database, workspace, upTo);
      kept.isWhole = true;
      kept.savedAt = Date.now();
    }
    if (isErased) for (const statement of DROP_OLD_ROWS) await this.database.query(statement);
    kept.looked = upTo;

    const waiting = this.unsaved.get(workspace);
    if (!waiting || waiting.position <= folder.upTo) this.unsaved.delete(workspace);
    else if (saves) waiting.since = Date.now();
  }

  /** A folder is read whole when it is first seen, and again if anything but this process has changed its files. */
  private async open(workspace: string): Promise<Kept> {
    const folder = await BackupFolder.open(this.config.MIND_HOME, folderNameOf(workspace));
    const known = this.kept.get(workspace);
    if (known && isDeepStrictEqual(known.folder.chain, folder.chain)) return known;
    const isWhole = (await folder.workspaceIfWhole()) === workspace;
    if (isWhole) await folder.clearLeftovers();
    const kept = { folder, isWhole, looked: folder.upTo, savedAt: 0 };
    this.kept.set(workspace, kept);
    return kept;
  }
}
