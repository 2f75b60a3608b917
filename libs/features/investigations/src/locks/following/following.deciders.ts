import { type DomainEvent, LIMITS, type PastEvent, type Rename } from '#contracts';
import { isFolderOrGlob, isLive, type Lock } from '#platform/claims';
import type { Decider } from '#platform/event-log';
import { noticeStream } from '../../notices.js';
import {
  firstHolding,
  type KnownRivals,
  noticeToHolder,
  rivalReads,
  rivalsOf,
  superseding,
} from '../lock.deciders.js';
import {
  extensionEvent,
  extensionStream,
  folded,
  lockEvent,
  type LocksById,
  streamsOf,
} from '../lock-state.js';

const ROOTS_NAMED = 20;

export interface EndLock {
  id: string;
  now: string;
  type: 'lock.landed' | 'lock.orphaned';
  /** How many roots the lock had when it was looked at. */
  roots: number;
}

function wordOfLanding(lock: Lock): DomainEvent {
  const body = [
    'The default branch now has your changes, so you no longer hold:',
    ...lock.roots.slice(0, ROOTS_NAMED),
    ...(lock.roots.length > ROOTS_NAMED ? [`and ${lock.roots.length - ROOTS_NAMED} more`] : []),
    'Call lock_create if you have more to do there.',
  ];
  return noticeToHolder(lock, `Your work has landed, and your lock ${lock.id} has ended`, body.join('\n'));
}

export const endLock: Decider<LocksById, EndLock, { ended: boolean }> = {
  ...folded,
  reads: ({ id }) => ({ streams: [...streamsOf(id), noticeStream(id)] }),
  decide(locks, { id, now, type, roots }) {
    const lock = locks.get(id);
    const isOutdated = type === 'lock.landed' && lock?.roots.length !== roots;
    if (!lock || !isLive(lock, now) || isOutdated) return { events: [], result: { ended: false } };
    const notices = type === 'lock.landed' ? [wordOfLanding(lock)] : [];
    return { events: [lockEvent(type, lock), ...notices], result: { ended: true } };
  },
};

export interface FollowRenames {
  id: string;
  now: string;
  roots: number;
  renames: Rename[];
  /** The locks that clash with one of the new names. */
  known: KnownRivals;
}

interface FollowState {
  locks: LocksById;
  /** By lock: the last push that its holder was told of, which a later notice must carry on. */
  told: Map<string, { cause?: number; state?: string }>;
}

/** Folders and globs come on top of the limit, since one of them may replace a thousand files. */
export function hasRoomFor({ roots, renames = [] }: Pick<Lock, 'roots' | 'renames'>, to: string): boolean {
  const most = LIMITS.lockRootsFollowed + (isFolderOrGlob(to) ? LIMITS.lockRoots : 0);
  return Math.max(roots.length, renames.length) < most;
}

/** The lock as a claim on one new name alone. */
function claimOn(lock: Lock, root: string): Lock {
  return { ...lock, roots: [root] };
}

function wordOfBlock(lock: Lock, lines: string[], { told }: FollowState): DomainEvent {
  const { cause = lock.watched_from, state = '' } = told.get(lock.id) ?? {};
  const body = [
    ...lines.slice(0, ROOTS_NAMED),
    'You keep the old names, and get the new ones once they are free.',
  ];
  return noticeToHolder(lock, `Your lock ${lock.id} could not follow a rename`, body.join('\n'), {
    cause,
    state,
  });
}

/** Adds the new names of what was renamed, and keeps the old. A name that another holds stays that other's. */
export const followRenames: Decider<FollowState, FollowRenames, { followed: number }> = {
  initial: () => ({ locks: folded.initial(), told: new Map() }),
  evolve(state, event: PastEvent) {
    if (event.type === 'notice.raised') state.told.set(event.data.about, event.data);
    folded.evolve(state.locks, event);
    return state;
  },
  reads: ({ id, roots, known }) =>
    rivalReads(known, [...streamsOf(id), noticeStream(id), extensionStream(id, roots)]),
  decide(state, { id, now, roots: rootsBefore, renames: found, known }) {
    const lock = state.locks.get(id);
    const nothing = { events: [], result: { followed: 0 } };
    if (!lock || !isLive(lock, now) || lock.roots.length !== rootsBefore) return nothing;

    const roots = [...lock.roots];
    const recorded = new Map(lock.renames?.map((rename) => [rename.to, rename]));
    const expired = new Set<Lock>();
    const blocked: string[] = [];
    for (const { from, to } of found) {
      if (roots.includes(to) || !hasRoomFor({ roots, renames: [...recorded.values()] }, to)) continue;
      const rivals = rivalsOf(claimOn(lock, to), state.locks);
      const holding = firstHolding(rivals, known, now);
      if (!holding) {
        roots.push(to);
        for (const rival of rivals) expired.add(rival);
      } else if (recorded.get(to)?.held_by !== holding.id) {
        blocked.push(`${from} became ${to}, which ${holding.holder} holds in ${holding.id}.`);
      }
      recorded.set(to, { from, to, held_by: holding?.id });
    }

    const followed = roots.length - rootsBefore;
    if (followed === 0 && blocked.length === 0) return nothing;
    const after = { ...lock, roots, renames: [...recorded.values()] };
    const events = [
      ...[...expired].flatMap((rival) => superseding(rival, lock.holder)),
      lockEvent('lock.followed', after),
      ...(followed > 0 ? [extensionEvent(after, rootsBefore)] : []),
      ...(blocked.length > 0 ? [wordOfBlock(lock, blocked, state)] : []),
    ];
    return { events, result: { followed } };
  },
};
