import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import {
  agentCheckIn,
  type Call,
  type Caller,
  hints,
  memSessionEvents,
  memSessionList,
  type Operation,
} from '#contracts';
import { Database } from '#platform/database';
import { logger } from '#platform/telemetry';
import { projectOfWork } from './agent-project.js';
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

/** A call may ask about any view. Only one from the checkout of an agent's bridge tells where that agent is. */
const ASKS_ABOUT_ELSEWHERE =
  'presence.checked_in_at IS NOT NULL AND excluded.checkout IS DISTINCT FROM presence.checkout';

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

/** A hook that asks about no prompt and no file tells only that a tool has started, or that setup checks its key. */
function isOnlyStart({ args }: Call, operation: Operation): boolean {
  const { prompt, paths } = args as { prompt?: string; paths?: string[] };
  return operation === hints && !prompt && !paths?.length;
}

function rowKey({ workspace, agent, project }: Place): string {
  return [workspace, agent, project].join('\n');
}

/** Records who is where, and at work on what. It lives outside the log, so that a read appends nothing. */
@Injectable()
export class Activity implements OnModuleInit, OnModuleDestroy {
  private readonly familiar = new LRUCache<string, Place>({ max: 20_000, ttl: FAMILIAR_MS });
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
    if (isOnlyStart(call, operation)) return;
    await this.noteWork(placeOf(call));
    // Otherwise an agent's claims would lapse while it works under the name of a role.
    const { bridgeAgent } = call.caller;
    if (bridgeAgent === undefined) return;
    await this.noteWork(
      placeOf({ ...call, caller: { ...call.caller, agent: bridgeAgent }, homeBranch: undefined }),
    );
  }

  async checkIn(call: Call<typeof agentCheckIn>): Promise<void> {
    const { workspace, agent, project, since, machine } = placeOf(call);
    const { tool, branch, checkout, uptime_secs, leaving = false } = call.args;
    const started = 'now() - make_interval(secs => $10)';
    const hasRestarted = `presence.left_at IS NOT NULL OR presence.checked_in_at < ${started}`;
    await this.database.writeIfPossible(
      `INSERT INTO presence (workspace, agent, project, since, machine, tool, branch, checkout, checked_in_at, left_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, now(), CASE WHEN $9 THEN now() END)
       ON CONFLICT (workspace, agent, project) DO UPDATE SET
         since = CASE WHEN NOT $9 AND (${hasRestarted} OR ${WAS_AWAY}) THEN $4 ELSE presence.since END,
         task = CASE WHEN $9 OR ${WAS_AWAY} OR (presence.task_at < ${started} AND (${hasRestarted})) THEN NULL ELSE presence.task END,
         machine = $5, tool = $6, branch = $7, checkout = $8, checked_in_at = now(), left_at = excluded.left_at`,
      [workspace, agent, project, since, machine, tool, branch, checkout, leaving, uptime_secs],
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

  async forgetTasks(workspace: string, agent: string, projects: (string | null)[]): Promise<void> {
    await this.database.query(
      'UPDATE presence SET task = NULL WHERE workspace = $1 AND agent = $2 AND project = ANY ($3)',
      [workspace, agent, projects.map((project) => project ?? '')],
    );
  }

  private async noteWork(place: Place): Promise<void> {
    const key = rowKey(place);
    const known = this.familiar.get(key);
    const hasMoved = place.branch !== undefined && place.branch !== known?.branch;
    if (known && !hasMoved) return this.gather(key, place);
    this.gathered.delete(key);
    await this.writeWork([place]);
    this.familiar.set(key, place);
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

  /** Rows are locked in one order, so that two gateways cannot deadlock. */
  private async writeWork(places: Place[]): Promise<void> {
    await this.database.writeIfPossible(
      `INSERT INTO presence (workspace, agent, project, since, machine, branch, checkout, worked_at)
       SELECT workspace, agent, project, since, machine, branch, checkout, now()
       FROM json_populate_recordset(NULL::presence, $1) ORDER BY workspace, agent, project
       ON CONFLICT (workspace, agent, project) DO UPDATE SET
         since = CASE WHEN ${WAS_AWAY} THEN excluded.since ELSE presence.since END,
         task = CASE WHEN NOT ${WAS_AWAY} THEN presence.task END,
         machine = coalesce(excluded.machine, presence.machine),
         branch = CASE WHEN ${ASKS_ABOUT_ELSEWHERE} THEN presence.branch ELSE coalesce(excluded.branch, presence.branch) END,
         checkout = CASE WHEN ${ASKS_ABOUT_ELSEWHERE} THEN presence.checkout ELSE coalesce(excluded.checkout, presence.checkout) END,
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
