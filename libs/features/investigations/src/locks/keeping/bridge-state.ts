import type { Presence } from '#platform/agents';
import type { Lock } from '#platform/claims';

/** When an agent's bridge ended. Undefined while one runs in any project, or if none has ever checked in. */
export function exitOf(agent: string, presences: Presence[]): number | undefined {
  const bridges = presences.filter((each) => each.agent === agent && each.checkedInAt !== null);
  if (bridges.length === 0 || bridges.some(({ exitedAt }) => exitedAt === null)) return undefined;
  return Math.max(...bridges.map(({ exitedAt }) => exitedAt ?? 0));
}

/** Whether neither a lock's holder nor its keeper has made a call, synced an edit or run a hook since a moment. */
export function isIdleSince(moment: number, lock: Lock, keeper: string, presences: Presence[]): boolean {
  if (lock.taken_at !== undefined && Date.parse(lock.taken_at) > moment) return false;
  return !presences.some(
    ({ agent, workedAt }) => (agent === keeper || agent === lock.holder) && (workedAt ?? 0) > moment,
  );
}
