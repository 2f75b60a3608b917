import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import {
  agentCheckIn,
  type Call,
  type Caller,
  memSessionEvents,
  memSessionList,
  type Operation,
} from '#contracts';
import { Database } from '#platform/database';
import { logger } from '#platform/telemetry';
import { KEPT, PRESENCE_MIGRATIONS, TASK_KEPT } from './presence-table.js';
import { STAY_ENDS_MS } from './presence.js';
import { SessionUses } from './session-uses.js';

/** Work is gathered for this long, and written in one statement. That spares the database a write for every call. */
const GATHERED_MS = 500;
/** After a pause of this length, an agent's call waits until it is written, so that the next caller sees it. */
const FAMILIAR_MS = 30_000;
const SWEPT_EVERY_MS = 600_000;
/** Otherwise no session could be seen to expire. */
const ONLY_WATCH_SESSIONS: Operation[] = [memSessionList, memSessionEvents];

const WAS_AWAY = `greatest(presence.worked_at, presence.checked_in_at) < now() - interval '${STAY_ENDS_MS} milliseconds'`;

/** The row that a call belongs to, and what the call tells of its agent. */
interface Place {
  workspace: string;
  agent: string;
  project: string;
  since: number;
  machine?: string;
  branch?: string;
  checkout?: string;
}

/** The project that a call's agent works on. An argument may only be a question about another one. */
export function projectOfWork({
  homeProject,
  args,
}: {
  homeProject?: string;
  args: object;
}): string | undefined {
  return homeProject ?? (args as { project?: string }).project;
}

function machineOf({ prefix, agent }: Caller): string | undefined {
  return prefix !== undefined && agent.startsWith(`${prefix}/`) ? prefix : undefined;
}

/** A checkout's view is called `<branch>@<checkout>`. */
function partsOfView(view: string | undefined): Pick<Place, 'branch' | 'checkout'> {
  const [, branch = view, checkout] = /^(.+)@([^@]+-[0-9a-f]{6,})$/.exec(view ?? '') ?? [];
  return { branch, checkout };
}

function placeOf(call: Call): Place {
  const { workspace, agent } = call.caller;
  const project = projectOfWork(call) ?? '';
  const view = project === '' ? {} : partsOfView(call.homeBranch);
  return { workspace, agent, project, since: call.head.position, machine: machineOf(call.caller), ...view };
}

function rowKey({ workspace, agent, project }: Place): string {
  return [workspace, agent, project].join('\n');
}

/** Records who is where, and at work on what. It lives outside the log, so that a read appends nothing. */
@Injectable()
export class Activity implements OnModuleInit, OnModuleDestroy {
  private readonly familiar = new LRUCache<string, true>({ max: 20_000, ttl: FAMILIAR_MS });
  private gathered = new Map<string, Place>();
  private timer?: NodeJS.Timeout;
  private sweptAt = 0;

  constructor(
    private readonly database: Database,
    private readonly sessionUses: SessionUses,
  ) {}

  onModuleInit(): Promise<void> {
    return this.database.migrate(PRESENCE_MIGRATIONS);
  }

  onModuleDestroy(): void {
    clearTimeout(this.timer);
  }

  /** A call to any service is work, and keeps its agent's session alive. What a bridge does by itself is neither. */
  async noteCall(call: Call, operation: Operation): Promise<void> {
    if (operation === agentCheckIn) return;
    if (!ONLY_WATCH_SESSIONS.includes(operation)) await this.sessionUses.note(call.caller);
    const place = placeOf(call);
    const key = rowKey(place);
    if (this.familiar.has(key)) return this.gather(key, place);
    await this.writeWork([place]);
    this.familiar.set(key, true);
  }

  note(caller: Caller, operation: Operation): Promise<void> {
    const call = {
      caller,
      args: {},
      head: { position: 0, topics: {} },
      command: { id: '', argumentsHash: '' },
    };
    return this.noteCall(call, operation);
  }

  async checkIn(call: Call<typeof agentCheckIn>): Promise<void> {
    const { workspace, agent, project, since, machine } = placeOf(call);
    const { tool, branch, checkout, leaving = false } = call.args;
    await this.database.writeIfPossible(
      `INSERT INTO presence (workspace, agent, project, since, machine, tool, branch, checkout, checked_in_at, left_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, now(), CASE WHEN $9 THEN now() END)
       ON CONFLICT (workspace, agent, project) DO UPDATE SET
         since = CASE WHEN presence.left_at IS NOT NULL OR ${WAS_AWAY} THEN $4 ELSE presence.since END,
         task = CASE WHEN NOT ($9 OR ${WAS_AWAY}) THEN presence.task END,
         machine = $5, tool = $6, branch = $7, checkout = $8, checked_in_at = now(), left_at = excluded.left_at`,
      [workspace, agent, project, since, machine, tool, branch, checkout, leaving],
    );
    await this.sweepIfDue();
  }

  /** Null withdraws the one before. */
  async noteTask(call: Call, task: string | null): Promise<void> {
    const { workspace, agent, project, since, machine } = placeOf(call);
    await this.database.writeIfPossible(
      `INSERT INTO presence (workspace, agent, project, since, machine, task, task_at, worked_at)
       VALUES ($1, $2, $3, $4, $5, $6, now(), now())
       ON CONFLICT (workspace, agent, project) DO UPDATE SET task = $6, task_at = now(), worked_at = now(),
         since = CASE WHEN ${WAS_AWAY} THEN $4 ELSE presence.since END`,
      [workspace, agent, project, since, machine, task],
    );
  }

  private gather(key: string, place: Place): void {
    const earlier = this.gathered.get(key);
    this.gathered.set(key, place.branch === undefined && earlier ? earlier : place);
    this.timer ??= setTimeout(() => void this.writeGathered(), GATHERED_MS).unref();
  }

  private async writeGathered(): Promise<void> {
    const places = [...this.gathered.values()];
    this.gathered = new Map();
    this.timer = undefined;
    await this.writeWork(places).catch((err: unknown) => logger.warn({ err }, 'activity was not recorded'));
  }

  /** Rows are locked in one order, so that two gateways cannot deadlock. An agent's own bridge knows best where it is. */
  private async writeWork(places: Place[]): Promise<void> {
    await this.database.writeIfPossible(
      `INSERT INTO presence (workspace, agent, project, since, machine, branch, checkout, worked_at)
       SELECT workspace, agent, project, since, machine, branch, checkout, now()
       FROM json_populate_recordset(NULL::presence, $1) ORDER BY workspace, agent, project
       ON CONFLICT (workspace, agent, project) DO UPDATE SET
         since = CASE WHEN ${WAS_AWAY} THEN excluded.since ELSE presence.since END,
         task = CASE WHEN NOT ${WAS_AWAY} THEN presence.task END,
         machine = coalesce(excluded.machine, presence.machine),
         branch = CASE WHEN presence.checked_in_at IS NULL THEN coalesce(excluded.branch, presence.branch) ELSE presence.branch END,
         checkout = CASE WHEN presence.checked_in_at IS NULL THEN coalesce(excluded.checkout, presence.checkout) ELSE presence.checkout END,
         worked_at = now()`,
      [JSON.stringify(places)],
    );
    await this.sweepIfDue();
  }

  private async sweepIfDue(): Promise<void> {
    if (Date.now() - this.sweptAt < SWEPT_EVERY_MS) return;
    this.sweptAt = Date.now();
    const unlocked = (condition: string): string =>
      `ctid IN (SELECT ctid FROM presence WHERE ${condition} FOR UPDATE SKIP LOCKED)`;
    await this.database.writeIfPossible(
      `DELETE FROM presence WHERE ${unlocked(`greatest(worked_at, checked_in_at) < now() - ${KEPT}`)}`,
    );
    await this.database.writeIfPossible(
      `UPDATE presence SET task = NULL WHERE ${unlocked(`task IS NOT NULL AND task_at < now() - ${TASK_KEPT}`)}`,
    );
  }
}
