import { isLive, KEPT_AFTER_EXPIRY_MS, type Lock } from '#platform/claims';

const SHORTEST_TERM_MS = 10_000;
const LONGEST_TERM_MS = 300_000;
/** Well within the time for which a rival's claim would still find a lapsed lock, and supersede it. */
const RESUMABLE_MS = KEPT_AFTER_EXPIRY_MS / 2;
/** After an outage, every bridge that still runs has been heard within this time. */
const RETURN_MS = 15_000;

/** How far a renewal reaches. A short `ttl_seconds` is stretched as the lock ages, so that the log is not flooded. */
function termOf({ ttl_seconds, taken_at }: Lock, now: number): number {
  const age = taken_at === undefined ? 0 : now - Date.parse(taken_at);
  return Math.max(1_000 * ttl_seconds, SHORTEST_TERM_MS, Math.min(2 * age, LONGEST_TERM_MS));
}

/** Until half of its term is left. Zero if it is due. */
export function msUntilRenewal(lock: Lock, now: number): number {
  return Math.max(0, Date.parse(lock.expires_at) - now - termOf(lock, now) / 2);
}

export interface KeepLock {
  id: string;
  /** The agent whose bridge asks. */
  keeper: string;
  now: string;
}

/** The lock as a renewal would leave it. Undefined if there is nothing to write. */
export function kept(lock: Lock, { keeper, now }: Omit<KeepLock, 'id'>): Lock | undefined {
  const time = Date.parse(now);
  const expiry = Date.parse(lock.expires_at);
  // The bridge was taken for dead, but was only cut off, and nobody has claimed this since.
  const isResumable = !lock.end && lock.lapsed === 'agent_exited' && time - expiry < RESUMABLE_MS;
  if (!isResumable && !isLive(lock, now)) return undefined;
  if (!isResumable && lock.kept_by === keeper && msUntilRenewal(lock, time) > 0) return undefined;
  const expires_at = new Date(Math.max(expiry, time + termOf(lock, time))).toISOString();
  return { ...lock, kept_by: keeper, lapsed: undefined, taken_at: lock.taken_at ?? now, expires_at };
}

/** What the server knows of the bridge that keeps a lock. Times are in milliseconds. */
export interface LapseLock {
  id: string;
  keeper: string;
  now: string;
  /** When it left or fell silent, unless it is running or unknown. */
  exitedAt?: number;
  isIdle: boolean;
  /** Since when the server could have heard from it without a break. */
  listeningSince: number;
  graceMs: number;
}

export function reasonToLapse(lock: Lock, command: Omit<LapseLock, 'id'>): Lock['lapsed'] {
  const { keeper, exitedAt, isIdle, listeningSince, graceMs } = command;
  const now = Date.parse(command.now);
  if (lock.end || lock.lapsed || lock.kept_by !== keeper || now < listeningSince + RETURN_MS)
    return undefined;
  if (exitedAt !== undefined) {
    const since = Math.max(exitedAt, listeningSince, lock.taken_at ? Date.parse(lock.taken_at) : 0);
    if (now >= since + Math.min(graceMs, 1_000 * lock.ttl_seconds)) return 'agent_exited';
  }
  if (command.now < lock.expires_at) return undefined;
  return isIdle && exitedAt === undefined ? 'agent_idle' : 'agent_exited';
}
