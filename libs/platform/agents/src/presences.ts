import { Injectable } from '@nestjs/common';
import type { Caller } from '#contracts';
import { Database } from '#platform/database';
import { KEPT, TASK_KEPT } from './presence-table.js';
import { type Presence, presenceOf, RECENT_MS, type Sighting, visibleTo } from './presence.js';

const SEEN_AT = 'greatest(worked_at, checked_in_at)';

/** A smaller difference between the two clocks is only the time that an answer took. */
const MOST_DELAY_MS = 2_000;

type Row = Omit<Sighting, 'workedAt' | 'checkedInAt' | 'leftAt'> & {
  worked_at: Date | null;
  checked_in_at: Date | null;
  left_at: Date | null;
  now: Date;
};

function presenceIn({ worked_at, checked_in_at, left_at, now, ...row }: Row): Presence {
  // The database's clock wrote these times, and may differ from the one that they will be compared with.
  const here = Date.now();
  const offset = here - now.getTime();
  const skew = Math.abs(offset) > MOST_DELAY_MS ? offset : 0;
  const local = (time: Date | null): number | null => time && time.getTime() + skew;
  const times = { workedAt: local(worked_at), checkedInAt: local(checked_in_at), leftAt: local(left_at) };
  return presenceOf({ ...row, ...times }, here);
}

/** Tells any service where agents are, and whether they are at work. Only the gateway writes that, in `Activity` and `CheckIns`. */
@Injectable()
export class Presences {
  constructor(private readonly database: Database) {}

  /**
   * One for each agent and project, the most recently seen first. Work shows here within a second.
   * It covers every project, so whoever shows it to a key must leave out those that the key does not reach.
   */
  of(workspace: string, agents?: string[]): Promise<Presence[]> {
    return agents ? this.select(workspace, 'agent = ANY ($2)', agents) : this.select(workspace, 'true');
  }

  /** The same, of the agents that were seen in the last day, and of these. */
  recent(workspace: string, alsoOf: string[] = []): Promise<Presence[]> {
    const isRecent = `${SEEN_AT} > now() - interval '${RECENT_MS} milliseconds'`;
    return this.select(workspace, `(${isRecent} OR agent = ANY ($2))`, alsoOf);
  }

  /** One for each agent that a key may know of, the most recently seen first: for these, or for those of the last day. */
  async seenBy(caller: Caller, agents?: string[]): Promise<Presence[]> {
    const places = agents ? this.of(caller.workspace, agents) : this.recent(caller.workspace);
    return visibleTo(caller, await places);
  }

  private async select(workspace: string, condition: string, ...parameters: unknown[]): Promise<Presence[]> {
    const rows = await this.database.query<Row>(
      `SELECT agent, nullif(project, '') AS project, since, machine, tool, branch, checkout,
         CASE WHEN task_at > now() - ${TASK_KEPT} THEN task END AS task, worked_at, checked_in_at, left_at, now()
       FROM presence WHERE workspace = $1 AND ${condition} AND ${SEEN_AT} > now() - ${KEPT} ORDER BY ${SEEN_AT} DESC`,
      [workspace, ...parameters],
    );
    return rows.map(presenceIn);
  }
}
