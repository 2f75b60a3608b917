import type { GitMark } from '#contracts';

/** The default branch as the server has it. */
export interface Held {
  commit: string | null;
  is_clean: boolean;
  updated_at: number;
  /** Absent if an ingest set it. */
  git?: GitMark;
}

/** The same branch as one clone has it, and what the clone can tell of the two. */
export interface Offer {
  source: GitMark['source'];
  commit: string;
  /** When the clone's ref came to be at that commit, or else when the commit was made. */
  seenAt: number;
  /** The ref was set by a clone, fetch or push, or is a local branch. */
  isFirstHand: boolean;
  /** The clone has the server's commit. */
  hasHeldCommit: boolean;
  /** Its commit descends from the server's. */
  isAhead: boolean;
  /** The server's commit descends from it, or the server has been at it before. */
  isBehind: boolean;
  /** The reflog shows that the ref once had the server's commit. */
  hasDroppedHeld: boolean;
  /** Its commit descends from the one that the last force push replaced. */
  hasOldHistory: boolean;
  /** The server's commit is on the local branch of that name. */
  isHeldLocal: boolean;
}

export type Verdict = 'stay' | 'move' | 'rewrite';

/** Git takes over from an ingest, unless that was of a later commit than this clone has fetched. */
function afterIngest(held: Held, offer: Offer): Verdict {
  // A project with no remote that began with an ingest shares its work that way, so one stands until the next commit.
  if (offer.commit === held.commit) return offer.source === 'remote' || held.is_clean ? 'move' : 'stay';
  if (offer.isBehind) return offer.isHeldLocal ? 'move' : 'stay';
  return held.commit === null || offer.hasHeldCommit || offer.seenAt > held.updated_at ? 'move' : 'stay';
}

/** Whether a clone may move the default branch. It goes forward, and elsewhere only on later word from the remote. */
export function verdictOn(held: Held | null, offer: Offer): Verdict {
  if (!held) return 'move';
  const mark = held.git;
  if (!mark) return afterIngest(held, offer);
  if (mark.source !== offer.source) return offer.source === 'remote' ? 'move' : 'stay';
  if (offer.commit === held.commit) return 'stay';

  const { rewrite } = mark;
  if (offer.isAhead) {
    // After a rewind, the old history is ahead too.
    const isOld =
      rewrite && (offer.seenAt < rewrite.at || (offer.seenAt === rewrite.at && offer.hasOldHistory));
    return isOld ? 'stay' : 'move';
  }
  if (offer.hasDroppedHeld) {
    const isOutdated = rewrite !== undefined && offer.seenAt < mark.seen_at;
    const isResetByHand = offer.isBehind && !offer.isFirstHand;
    return isOutdated || isResetByHand ? 'stay' : 'rewrite';
  }
  // Two copies of a repository with no remote have nothing to settle which is right.
  const isLaterWord = offer.source === 'remote' && offer.seenAt > mark.seen_at;
  return isLaterWord && !offer.isBehind ? 'rewrite' : 'stay';
}
