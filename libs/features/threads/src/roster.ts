import { type ListedAgent, type PresenceState } from '#contracts';
import { isActive, isRecent, type Presence, type Registration } from '#platform/agents';
import type { Lock } from '#platform/claims';

const SHOWN = { claims: 3, nodes: 3 };

/** All that a key may know of one agent. */
export interface AgentFacts {
  name: string;
  presence?: Presence;
  isRemoved: boolean;
  card?: Registration['text'];
  /** Newest first. */
  locks: Pick<Lock, 'id' | 'name' | 'roots'>[];
}

/** A role, such as a subagent, calls through a bridge in its checkout. It has exited once every such bridge has. */
export function withExitedRoles(presences: Presence[]): Presence[] {
  const lastExits = new Map<string | null, number>();
  for (const { checkout, checkedInAt, exitedAt } of presences) {
    if (checkout === null || checkedInAt === null) continue;
    lastExits.set(checkout, Math.max(lastExits.get(checkout) ?? 0, exitedAt ?? Infinity));
  }
  return presences.map((presence) => {
    const exitedAt = lastExits.get(presence.checkout) ?? Infinity;
    // Work is written up to a second after it was done.
    const isOver = presence.checkedInAt === null && exitedAt < Infinity && presence.seenAt < exitedAt + 1_000;
    return isOver ? { ...presence, state: 'exited', exitedAt } : presence;
  });
}

function stateOf({ presence, isRemoved }: AgentFacts): PresenceState {
  return isRemoved ? 'removed' : (presence?.state ?? 'away');
}

/** What is not known is left out, since every field costs the caller tokens. */
export function listed(facts: AgentFacts, caller: string): ListedAgent {
  const { name, presence, card, locks } = facts;
  const state = stateOf(facts);
  const claims = locks.slice(0, SHOWN.claims).map((lock) => ({
    lock_id: lock.id,
    name: lock.name ?? undefined,
    nodes: lock.roots.slice(0, SHOWN.nodes),
  }));
  return {
    agent_id: name,
    you: name === caller || undefined,
    active: isActive(state),
    state,
    machine: presence?.machine ?? undefined,
    tool: presence?.tool ?? undefined,
    project: presence?.project ?? undefined,
    branch: presence?.branch ?? undefined,
    checkout: presence?.checkout ?? undefined,
    task: isActive(state) ? (presence?.task ?? undefined) : undefined,
    claims: claims.length > 0 ? claims : undefined,
    more_claims: locks.length - claims.length || undefined,
    name: card?.name,
    description: card?.description ?? undefined,
    version: card?.version,
    skills: card?.skills,
    last_seen: presence && isRecent(presence) ? new Date(presence.seenAt).toISOString() : null,
  };
}

/** Active agents first, with those of one project before the others. Then by name, so that a call shifts no page. */
export function inListOrder(agents: ListedAgent[], project: string | undefined): ListedAgent[] {
  const isRemoved = ({ state }: ListedAgent): number => Number(state === 'removed');
  const isHere = (agent: ListedAgent): number => Number(project !== undefined && agent.project === project);
  return agents.toSorted(
    (a, b) =>
      Number(b.active) - Number(a.active) ||
      isRemoved(a) - isRemoved(b) ||
      isHere(b) - isHere(a) ||
      (a.agent_id < b.agent_id ? -1 : 1),
  );
}
