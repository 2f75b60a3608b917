import type { Lock } from '#platform/claims';
import type { LogReader } from '#platform/event-log';

const REMOVALS_READ = 200;

/** A checkout that was removed may come back, so only a removal after this log position concerns a lock. */
export function takenAfter({ baseline, watched_from }: Lock): number {
  return baseline?.position ?? watched_from;
}

/** The locks whose worktree has been removed since a log position. */
export async function orphansAmong(
  reader: LogReader,
  workspace: string,
  locks: Lock[],
  since: number,
): Promise<Set<Lock>> {
  const orphans = new Set<Lock>();
  let after = locks.some(({ checkout }) => checkout !== null) ? since : undefined;
  while (after !== undefined) {
    const removals = await reader.select(workspace, {
      topics: ['sources'],
      types: ['checkout.removed'],
      after,
      limit: REMOVALS_READ,
    });
    for (const removal of removals) {
      if (removal.type !== 'checkout.removed') continue;
      for (const lock of locks) {
        const isInProject = lock.project === null || lock.project === removal.project;
        const isInCheckout = isInProject && lock.checkout === removal.data.checkout;
        if (isInCheckout && takenAfter(lock) < removal.position) orphans.add(lock);
      }
    }
    after = removals[REMOVALS_READ - 1]?.position;
  }
  return orphans;
}
