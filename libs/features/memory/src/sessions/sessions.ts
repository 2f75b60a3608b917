import { Injectable } from '@nestjs/common';
import { type Call, MindError, PRIVATE_PREFIX, SHARED } from '#contracts';
import { AgentSessions, isOpen, joinsSessionsOfKey, type Session } from '#platform/agents';

const MOST_NAMED = 20;

/** A call whose agent is settled. */
export type Bound<Made extends Call> = Made & {
  /** The one that keeps its entries private. */
  session?: Session;
  /** Set when the call names no agent, and could belong to the session of any of these. */
  possibleAgents?: string[];
};

function agentsOf(sessions: Session[]): string[] {
  return [...new Set(sessions.map(({ data }) => data.agent))].sort();
}

function mustNameAgent(agents: string[]): MindError {
  const named = agents.slice(0, MOST_NAMED);
  return new MindError(
    'invalid',
    `This key has ${agents.length} sessions that were not ended, so the call must name its agent: ${named.join(', ')}.`,
    { hint: 'Give agent_id, or end the other sessions with mem_session_end.', details: { agents: named } },
  );
}

/** For a call that must not be taken for another agent's. */
export function refuseUnlessAgentIsClear({ possibleAgents }: Bound<Call>): void {
  if (possibleAgents) throw mustNameAgent(possibleAgents);
}

/** Where a new entry goes if the call names no namespace. */
export function usualNamespaceOf(call: Bound<Call>): string {
  refuseUnlessAgentIsClear(call);
  return call.session ? PRIVATE_PREFIX + call.caller.agent : SHARED;
}

@Injectable()
export class Sessions {
  constructor(private readonly sessions: AgentSessions) {}

  async bind<Made extends Call>(call: Made): Promise<Bound<Made>> {
    const inForce = await this.sessions.inForce(call);
    const open = inForce.filter(isOpen);
    if (agentsOf(open).length > 1) throw mustNameAgent(agentsOf(open));

    // A key that opens a session has moved on from those that had expired by then.
    const openedAt = open[0]?.data.started_at ?? '';
    const agents = agentsOf(inForce.filter((session) => isOpen(session) || session.at > openedAt));
    const possibleAgents = agents.length > 1 ? agents : undefined;
    const session = possibleAgents ? open[0] : inForce[0];
    if (!session) return { ...call, possibleAgents };
    // In a session of its former name, an agent keeps its present one, and so its entries stay apart from its neighbours'.
    const agent = joinsSessionsOfKey(call.caller) ? session.data.agent : call.caller.agent;
    const caller = { ...call.caller, agent, signature: undefined };
    return { ...call, caller, session, possibleAgents };
  }
}
