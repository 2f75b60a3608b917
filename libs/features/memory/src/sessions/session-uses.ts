import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { CONFIG, type Config } from '#platform/config';
import { Database, sqlMigration } from '#platform/database';

const createSessionUses = sqlMigration(
  'SessionUses1798156800012',
  'CREATE TABLE session_uses (id text PRIMARY KEY, workspace text NOT NULL, used_at timestamptz NOT NULL)',
);

/** When each session's agent last made a memory call. It lives outside the log, so that a read appends nothing. */
@Injectable()
export class SessionUses implements OnModuleInit {
  private readonly noted: LRUCache<string, true>;

  constructor(
    @Inject(CONFIG) config: Config,
    private readonly database: Database,
  ) {
    this.noted = new LRUCache({ max: 10_000, ttl: Math.ceil(config.MIND_SESSION_IDLE / 100) });
  }

  onModuleInit(): Promise<void> {
    return this.database.migrate([createSessionUses]);
  }

  async note(workspace: string, id: string): Promise<void> {
    if (this.noted.has(id)) return;
    await this.database.query(
      'INSERT INTO session_uses VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET used_at = $3',
      [id, workspace, new Date()],
    );
    this.noted.set(id, true);
  }

  /** The sessions that have been used since a moment. Earlier uses are forgotten. */
  async since(workspace: string, moment: Date): Promise<Set<string>> {
    const rows = await this.database.query<{ id: string }>(
      `WITH forgotten AS (DELETE FROM session_uses WHERE workspace = $1 AND used_at < $2)
       SELECT id FROM session_uses WHERE workspace = $1 AND used_at >= $2`,
      [workspace, moment],
    );
    return new Set(rows.map(({ id }) => id));
  }
}
