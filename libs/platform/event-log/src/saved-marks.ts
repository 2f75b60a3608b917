import { existsSync, readFileSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { randomUUID } from 'node:crypto';
import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { z } from 'zod';
import { CONFIG, type Config, Home } from '#platform/config';
import { Database } from '#platform/database';
import { logger } from '#platform/telemetry';
import { Heads } from './heads.js';

const SAVE_EVERY_MS = 1_000;

const savedSchema = z.object({
  /** The time of the database's first event. The marks say nothing of another database. */
  database: z.string(),
  marks: z.array(z.object({ workspace: z.string(), position: z.int(), at: z.iso.datetime() })),
});

/**
 * Keeps in `MIND_HOME` how far each log had grown. So a rewind is noticed even if every
 * process was stopped for it, as for a restore, or if the end of a write-ahead log was damaged.
 */
@Injectable()
export class SavedMarks implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly replica = randomUUID();
  private timer?: NodeJS.Timeout;
  private saving?: Promise<void>;
  private identity?: string;
  private lastSaved?: string;

  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly database: Database,
    private readonly heads: Heads,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.load().catch((err: unknown) => logger.warn({ err }, 'log-marks.json could not be read'));
    this.timer = setInterval(() => void this.saveInTurn(), SAVE_EVERY_MS).unref();
  }

  async onModuleDestroy(): Promise<void> {
    if (!this.timer) return;
    clearInterval(this.timer);
    await this.saving;
    await this.saveInTurn();
  }

  /** Replicas may share the folder. */
  private get draft(): string {
    return `${this.path}.${this.replica}`;
  }

  private get path(): string {
    return new Home(this.config.MIND_HOME).prepare('log-marks.json');
  }

  private async load(): Promise<void> {
    if (!existsSync(this.path)) return;
    const saved = savedSchema.parse(JSON.parse(readFileSync(this.path, 'utf8')));
    if (saved.database !== (await this.identify())) return;
    for (const { workspace, ...mark } of saved.marks) this.heads.note(workspace, { ...mark, topics: {} });
  }

  private saveInTurn(): Promise<void> {
    this.saving ??= this.save()
      .catch((err: unknown) => logger.warn({ err }, 'log-marks.json could not be written'))
      .finally(() => (this.saving = undefined));
    return this.saving;
  }

  private async save(): Promise<void> {
    const marks = this.heads.workspaces().flatMap((workspace) =>
      this.heads
        .marksOf(workspace)
        .slice(-1)
        .map((mark) => ({ workspace, ...mark })),
    );
    if (marks.length === 0) return;
    const text = JSON.stringify({ database: await this.identify(), marks });
    if (text === this.lastSaved) return;
    try {
      await writeFile(this.draft, text, { mode: 0o600 });
      await rename(this.draft, this.path);
      this.lastSaved = text;
    } finally {
      await rm(this.draft, { force: true });
    }
  }

  private async identify(): Promise<string | undefined> {
    if (this.identity) return this.identity;
    const [first] = await this.database.query<{ at: Date | null }>(
      'SELECT min(time_of_event(workspace, 1)) AS at FROM log_heads',
    );
    this.identity = first?.at?.toISOString();
    return this.identity;
  }
}
