import { Injectable } from '@nestjs/common';
import type { Caller } from '#contracts';
import { Database } from '#platform/database';
import { KEPT, TASK_KEPT } from './presence-table.js';
import { type Presence, presenceOf, type Sighting, visibleTo } from './presence.js';

type Row = Omit<Sighting, 'workedAt' | 'checkedInAt' | 'leftAt'> & {
  worked_at: Date | null;
  checked_in_at: Date | null;
  left_at: Date | null;
  now: Date;
};

function presenceIn({ worked_at, checked_in_at, left_at, now, ...row }: Row): Presence {
  // The database's clock wrote these times, and may differ from the one that they will be compared with.
  const here = Date.now();
  const local = (time: Date | null): number | null => time && here - (now.getTime() - time.getTime());
  const times = { workedAt: local(worked_at), checkedInAt: local(checked_in_at), leftAt: local(left_at) };
  return presenceOf({ ...row, ...times }, here);
}

/** Tells any service where agents are, and whether they are at work. Only the gateway writes that, in `Activity`. */
@Injectable()
export class Presences {
  constructor(private readonly database: Database) {}

  /**
   * One for each agent and project, the most recently seen first. Work shows here within a second.
   * It covers every project, so whoever shows it to a key must leave out those that the key does not reach.
   */
  async of(workspace: string, agents?: string[]): Promise<Presence[]> {
    const rows = await this.database.query<Row>(
      `SELECT agent, nullif(project, '') AS project, since, machine, tool, branch, checkout,
         CASE WHEN task_at > now() - ${TASK_KEPT} THEN task END AS task, worked_at, checked_in_at, left_at, now()
       FROM presence WHERE workspace = $1 ${agents ? 'AND agent = ANY ($2)' : ''}
       AND greatest(worked_at, checked_in_at) > now() - ${KEPT}
       ORDER BY greatest(worked_at, checked_in_at) DESC`,
      agents ? [workspace, agents] : [workspace],
    );
    return rows.map(presenceIn);
  }

  /** One for each agent that a key may know of, the most recently seen first. */
  async seenBy(caller: Caller, agents?: string[]): Promise<Presence[]> {
    return visibleTo(caller, await this.of(caller.workspace, agents));
  }
}
