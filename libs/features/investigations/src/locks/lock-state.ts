import { type DomainEvent, type LockSummary, MindError, type PastEvent } from '#contracts';
import { isLive, isLockEvent, type Lock, type LockEvent, lockOf } from '#platform/claims';

/** A claim has a stream that is never restated, so that a rival's decision can find it by its beginning. */
export function streamsOf(id: string): [claim: string, later: string] {
  return [`claim/${id}`, `lock/${id}`];
}

export type LocksById = Map<string, Lock>;

export const folded = {
  initial: (): LocksById => new Map(),
  evolve: (locks: LocksById, event: PastEvent): LocksById =>
    isLockEvent(event) ? locks.set(event.data.id, lockOf(event)) : locks,
};

export function lockEvent(type: LockEvent['type'], lock: Lock, reason?: string): DomainEvent {
  const { id, holder, scope, roots, radius, exclusive, fence, ttl_seconds, expires_at } = lock;
  const { checkout, strategy, watched_from, baseline, project, name } = lock;
  return {
    type,
    stream: streamsOf(id)[type === 'lock.created' ? 0 : 1],
    audience: 'workspace',
    project,
    subjects: [id],
    data: {
      id,
      holder,
      checkout,
      scope,
      roots,
      radius,
      exclusive,
      fence,
      ttl_seconds,
      expires_at,
      strategy,
      watched_from,
      baseline,
    },
    text: { name, reason },
  };
}

export function summaryOf(lock: Lock): LockSummary {
  const { id, holder, scope, name, roots, exclusive, expires_at, fence, strategy, project, baseline } = lock;
  return {
    lock_id: id,
    holder,
    scope,
    name: name ?? undefined,
    root_nodes: roots,
    exclusive,
    expires_at,
    fence,
    strategy,
    project,
    branch: baseline?.view ?? null,
  };
}

/** The same for a lock that is hidden as for one that does not exist. */
export function noSuchLock(): MindError {
  return new MindError('not_found', 'There is no lock with that id.', { hint: 'Call lock_list for ids.' });
}

export function noLongerHeld({ id, end, expires_at, fence }: Lock): MindError {
  const how = end === 'released' || end === 'broken' ? end : 'expired';
  return new MindError(
    'conflict',
    `${id} ${how === 'expired' ? `expired at ${expires_at}` : `was ${how}`}, so it is no longer held.`,
    {
      hint: 'Call lock_create again before you go on, and do not reuse an idempotency_key.',
      details: { state: how, lock_id: id, fence },
    },
  );
}

/** An answer that shows a lock says that it is held, which a repeated call's first answer may no longer be. */
export function assertHeld(lock: Lock): void {
  if (!isLive(lock, new Date().toISOString())) throw noLongerHeld(lock);
}
