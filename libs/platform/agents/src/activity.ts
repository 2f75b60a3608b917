import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type Caller, memSessionEvents, memSessionList, type Operation } from '#contracts';
import { Database, sqlMigration } from '#platform/database';
import { SessionUses } from './session-uses.js';

const createActivity = sqlMigration(
  'Activity1798156800004',
  `CREATE TABLE activity (
     workspace text NOT NULL,
     agent text NOT NULL,
     last_seen timestamptz NOT NULL,
     PRIMARY KEY (workspace, agent)
   );
   CREATE INDEX activity_by_time ON activity (workspace, last_seen)`,
);

const KEPT = '1 day';
/** How exact `last_seen` is. It spares the database a write for every call. */
const PRECISION_MS = 30_000;
const MOST_LISTED = 50;
/** Otherwise no session could be seen to expire. */
const ONLY_WATCH_SESSIONS: (Operation | undefined)[] = [memSessionList, memSessionEvents];

export interface ActiveAgents {
  agents: { agent_id: string; last_seen: string }[];
  agent_count: number;
}

/** Who was last seen when. It lives outside the log, so that a read appends nothing. */
@Injectable()
export class Activity implements OnModuleInit {
  private readonly noted = new LRUCache<string, true>({ max: 10_000, ttl: PRECISION_MS });

  constructor(
    private readonly database: Database,
    private readonly sessionUses: SessionUses,
  ) {}

  onModuleInit(): Promise<void> {
    return this.database.migrate([createActivity]);
  }

  /** A call to any service also keeps its agent's session alive. */
  async note(caller: Caller, operation?: Operation): Promise<void> {
    if (!ONLY_WATCH_SESSIONS.includes(operation)) await this.sessionUses.note(caller);
    const { workspace, agent } = caller;
    const key = `${workspace}\n${agent}`;
    if (this.noted.has(key)) return;
    await this.database.writeIfPossible(
      `WITH expired AS (
         DELETE FROM activity WHERE ctid IN (
           SELECT ctid FROM activity WHERE workspace = $1 AND agent <> $2 AND last_seen < now() - interval '${KEPT}'
           FOR UPDATE SKIP LOCKED
         )
       )
       INSERT INTO activity VALUES ($1, $2, now()) ON CONFLICT (workspace, agent) DO UPDATE SET last_seen = now()`,
      [workspace, agent],
    );
    this.noted.set(key, true);
  }

  /** Of every agent that was active in the last day. */
  async lastSeen(workspace: string): Promise<Map<string, string>> {
    const rows = await this.database.query<{ agent: string; last_seen: Date }>(
      `SELECT agent, last_seen FROM activity WHERE workspace = $1 AND last_seen >= now() - interval '${KEPT}'`,
      [workspace],
    );
    return new Map(rows.map(({ agent, last_seen }) => [agent, last_seen.toISOString()]));
  }

  async recent(workspace: string): Promise<ActiveAgents> {
    const rows = await this.database.query<{ agent: string; last_seen: Date; total: number }>(
      `SELECT agent, last_seen, count(*) OVER () AS total FROM activity
       WHERE workspace = $1 AND last_seen >= now() - interval '${KEPT}' ORDER BY last_seen DESC LIMIT ${MOST_LISTED}`,
      [workspace],
    );
    return {
      agents: rows.map((row) => ({ agent_id: row.agent, last_seen: row.last_seen.toISOString() })),
      agent_count: rows[0]?.total ?? 0,
    };
  }
}
