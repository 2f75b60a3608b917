import { type DomainEvent, LIMITS, MindError, type PastEvent } from '#contracts';
import { isLive, type Lock, rootsMeeting } from '#platform/claims';
import type { Decider, Reads } from '#platform/event-log';
import { noticeEvent, noticeStream } from '../notices.js';
import {
  folded,
  howItEnded,
  lockEvent,
  type LocksById,
  noLongerHeld,
  noSuchLock,
  streamsOf,
} from './lock-state.js';

export type Claim = Omit<Lock, 'fence'>;

function taskKey(name: string | null): string | undefined {
  return name?.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ');
}

/** A task that is in no project is the same task in every project. */
export function isSameTask(a: Claim, b: Claim): boolean {
  const isOneProject = a.project === null || b.project === null || a.project === b.project;
  return a.scope === 'task' && b.scope === 'task' && isOneProject && taskKey(a.name) === taskKey(b.name);
}

/** One name in two checkouts is two workers: a subagent in another worktree, or callers who go by their key's name. */
export function isSameWorker(
  a: Pick<Lock, 'holder' | 'checkout'>,
  b: Pick<Lock, 'holder' | 'checkout'>,
): boolean {
  return a.holder === b.holder && (a.checkout === null || b.checkout === null || a.checkout === b.checkout);
}

export function clashes(a: Claim, b: Claim): boolean {
  if (!a.exclusive || !b.exclusive || isSameWorker(a, b)) return false;
  return isSameTask(a, b) || (a.project === b.project && rootsMeeting(a, b.roots).length > 0);
}

function heldByRival(rival: Lock, claim: Claim): MindError {
  const { id, holder, expires_at, name } = rival;
  const nodes = rootsMeeting(rival, claim.roots);
  const what = rival.scope === 'task' ? 'that task' : nodes.slice(0, 3).join(', ');
  const renewal = rival.kept_by ? ' It is renewed while that agent is at work.' : '';
  const where = holder === claim.holder ? ` in the checkout ${rival.checkout}` : '';
  return new MindError('conflict', `${holder} holds ${what}${where} until ${expires_at}.${renewal}`, {
    hint: 'Work on something else, ask the holder through agents, or watch with exclusive false.',
    details: { holder, expires_at, lock_id: id, nodes, name: name ?? undefined },
  });
}

/** What the caller found in the log up to a position: the locks that clash, expired or not. */
export interface KnownRivals {
  position: number;
  rivals: string[];
}

/** Those rivals as they are now, and every claim that has been made or extended since. */
export function rivalReads(known: KnownRivals, ownStreams: string[]): Reads {
  return {
    streams: [...ownStreams, ...known.rivals.flatMap((id) => [...streamsOf(id), noticeStream(id)])],
    begun: { after: known.position, type: ['lock.created', 'locks.extended'] },
  };
}

export function rivalsOf(claim: Claim, locks: LocksById): Lock[] {
  return [...locks.values()].filter((other) => !other.end && clashes(other, claim));
}

/** One that appeared during this call was live during it, whatever has become of it. */
export function firstHolding(rivals: Lock[], known: KnownRivals, now: string): Lock | undefined {
  return rivals.find((rival) => isLive(rival, now) || !known.rivals.includes(rival.id));
}

/** Ends an expired rival in so many words, so that a renewal that is late, or on a slow clock, cannot bring it back. */
export function superseding(rival: Lock, by: string): DomainEvent[] {
  const superseded = lockEvent('lock.superseded', rival);
  if (!rival.lapsed) return [superseded];
  // Its agent may be back, and still take the claim for its own.
  const body = `${howItEnded(rival)}. Since then, ${by} has claimed some or all of it.`;
  return [superseded, noticeToHolder(rival, `${by} has taken over from your lock ${rival.id}`, body)];
}

export interface CreateLock {
  claim: Claim;
  now: string;
  known: KnownRivals & {
    highestFence: number;
    held: number;
    /** Above every fence that a database which went back in time has lost. */
    rewoundAt?: number;
  };
}

export const createLock: Decider<LocksById, CreateLock, { id: string }> = {
  ...folded,
  reads: ({ claim, known }) => rivalReads(known, streamsOf(claim.id)),
  decide(locks, { claim, now, known }) {
    const rivals = rivalsOf(claim, locks);
    const winner = firstHolding(rivals, known, now);
    if (winner) return heldByRival(winner, claim);
    const meanwhile = [...locks.values()].filter(({ fence }) => fence > known.highestFence);
    if (known.held + meanwhile.filter(({ holder }) => holder === claim.holder).length >= LIMITS.locksHeld)
      return new MindError('too_large', `An agent may hold ${LIMITS.locksHeld} locks.`, {
        hint: 'Release some. One lock can have many root_nodes.',
      });
    const fence =
      1 + Math.max(known.highestFence, known.rewoundAt ?? 0, ...meanwhile.map((lock) => lock.fence));
    const superseded = rivals.flatMap((rival) => superseding(rival, claim.holder));
    return {
      events: [...superseded, lockEvent('lock.created', { ...claim, fence })],
      result: { id: claim.id },
    };
  },
};

export interface ChangeLock {
  id: string;
  by: string;
  now: string;
  type: 'lock.renewed' | 'lock.watched' | 'lock.rebased' | 'lock.released';
  change: Partial<Pick<Lock, 'expires_at' | 'ttl_seconds' | 'strategy' | 'watched_from' | 'baseline'>>;
}

export const changeLock: Decider<LocksById, ChangeLock, { id: string; changed: boolean }> = {
  ...folded,
  reads: ({ id }) => ({ streams: streamsOf(id) }),
  decide(locks, { id, by, now, type, change }) {
    const lock = locks.get(id);
    if (!lock) return noSuchLock();
    if (lock.holder !== by)
      return new MindError('forbidden', `${id} is held by ${lock.holder}.`, {
        hint: 'Ask the holder, or ask an admin to call lock_break.',
      });
    const unchanged = { events: [], result: { id, changed: false } };
    // Otherwise its bridge might take it up again.
    if (type === 'lock.released' && lock.lapsed && !lock.end)
      return { ...unchanged, events: [lockEvent(type, lock)] };
    if (!isLive(lock, now)) return type === 'lock.released' ? unchanged : noLongerHeld(lock);
    if (change.strategy === lock.strategy) return unchanged;
    return { events: [lockEvent(type, { ...lock, ...change })], result: { id, changed: true } };
  },
};

export function noticeToHolder(
  { id, holder, project }: Lock,
  subject: string,
  body: string,
  of?: { cause: number; state: string },
): DomainEvent {
  return noticeEvent(
    project,
    { to: holder, from: null, about: id, ...of },
    { thread: `Lock ${id}`, subject, body },
  );
}

export const breakLock: Decider<
  LocksById,
  { id: string; by: string; now: string; reason?: string },
  { broken: boolean }
> = {
  ...folded,
  reads: ({ id }) => ({ streams: [...streamsOf(id), noticeStream(id)] }),
  decide(locks, { id, by, now, reason }) {
    const lock = locks.get(id);
    if (!lock) return noSuchLock();
    if (!isLive(lock, now)) return { events: [], result: { broken: false } };
    const body = [`You no longer hold ${lock.roots.join(', ') || lock.name}.`, reason && `Reason: ${reason}`];
    return {
      events: [
        lockEvent('lock.broken', lock, reason),
        noticeToHolder(lock, `${by} broke your lock ${id}`, body.filter(Boolean).join('\n')),
      ],
      result: { broken: true },
    };
  },
};

export interface ReportTouch {
  lock: Lock;
  /** The push, by its position in the log. */
  push: { position: number; view: string; by: string };
  nodes: string[];
  /** Of those nodes after the push. */
  state: string;
}

const NODES_REPORTED = 20;

/** Every replica goes through the pushes in order, and the first to reach one reports it. */
export const reportTouch: Decider<{ cause?: number; state?: string }, ReportTouch, { reported: boolean }> = {
  initial: () => ({ cause: 0 }),
  evolve: (last, event: PastEvent) => (event.type === 'notice.raised' ? event.data : last),
  reads: ({ lock }) => ({ streams: [noticeStream(lock.id)] }),
  decide(last, { lock, push, nodes, state }) {
    // A notice without a cause tells of the lock's end, which is the last word. One change may reach many views.
    if (push.position <= (last.cause ?? Infinity) || state === last.state)
      return { events: [], result: { reported: false } };
    const more = nodes.length > NODES_REPORTED ? [`and ${nodes.length - NODES_REPORTED} more`] : [];
    const body = [
      `${push.by} pushed to ${push.view}, and changed:`,
      ...nodes.slice(0, NODES_REPORTED),
      ...more,
      `Call lock_diff with ${lock.id} for all that has changed.`,
    ];
    const subject = `${push.by} changed ${nodes.at(-1)} on ${push.view}, in your lock ${lock.id}`;
    return {
      events: [noticeToHolder(lock, subject, body.join('\n'), { cause: push.position, state })],
      result: { reported: true },
    };
  },
};
