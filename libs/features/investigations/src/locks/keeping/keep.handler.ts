import { Inject, Injectable } from '@nestjs/common';
import { type Call, covers, LIMITS, lockKeep, mayWriteIn, type ResultOf } from '#contracts';
import { Presences } from '#platform/agents';
import { Handles } from '#platform/bus';
import { isLive, type Lock, LockBooks } from '#platform/claims';
import { CONFIG, type Config } from '#platform/config';
import { EventLog, serverOrigin } from '#platform/event-log';
import { isIdleSince } from './bridge-state.js';
import { keepLock } from './keeping.deciders.js';
import { kept, msUntilRenewal } from './terms.js';

const SOONEST_MS = 500;
const LATEST_MS = 10_000;

type KeepCall = Call<typeof lockKeep>;

/** A key keeps only what it could renew by speaking as the holder. */
function isCallers(lock: Lock, { caller, args }: KeepCall): boolean {
  if (!covers(caller.agents, lock.holder) || !mayWriteIn(caller, lock.project)) return false;
  if (args.held?.includes(lock.id)) return true;
  if (lock.kept_by !== undefined) return lock.kept_by === caller.agent && !lock.lapsed;
  return lock.holder === caller.agent && lock.checkout === args.checkout;
}

/** Renews the locks of a bridge. Most calls write nothing. */
@Injectable()
export class KeepHandler {
  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly log: EventLog,
    private readonly books: LockBooks,
    private readonly presences: Presences,
  ) {}

  @Handles(lockKeep)
  async keep(call: KeepCall): Promise<ResultOf<typeof lockKeep>> {
    const { workspace, agent: keeper } = call.caller;
    const book = await this.books.at(workspace, call.head);
    const own = [...book.locks.values()].filter((lock) => isCallers(lock, call));
    const now = new Date().toISOString();
    const due = await this.atWork(
      call,
      own.filter((lock) => kept(lock, { keeper, now })),
    );
    const renewals = await Promise.all(
      due.map(({ id }) => this.log.execute(serverOrigin(workspace), keepLock, { id, keeper, now })),
    );
    for (const { head } of renewals) await this.books.at(workspace, head);

    const held = own.flatMap(({ id }) => book.locks.get(id) ?? []).filter((lock) => isLive(lock, now));
    const soonest = Math.min(LATEST_MS, ...held.map((lock) => this.msUntilNextLook(lock)));
    return {
      held: held.slice(0, LIMITS.locksKept).map(({ id }) => id),
      again_in_ms: Math.ceil(Math.max(SOONEST_MS, soonest)),
    };
  }

  private async atWork({ caller }: KeepCall, locks: Lock[]): Promise<Lock[]> {
    if (locks.length === 0) return locks;
    const presences = await this.presences.of(caller.workspace, [
      caller.agent,
      ...locks.map(({ holder }) => holder),
    ]);
    const moment = Date.now() - this.config.MIND_CLAIM_IDLE;
    return locks.filter((lock) => !isIdleSince(moment, lock, caller.agent, presences));
  }

  /** One that is overdue has an idle agent, who may yet come back before it expires. */
  private msUntilNextLook(lock: Lock): number {
    const now = Date.now();
    return msUntilRenewal(lock, now) || (Date.parse(lock.expires_at) - now) / 2;
  }
}
