import { Injectable } from '@nestjs/common';
import {
  addChain,
  addEdge,
  addNode,
  type Call,
  graphImport,
  learn,
  lockCreate,
  logDecision,
  memAdd,
  memBatchAdd,
  type Operation,
  trailMerge,
  trailSave,
  updateNode,
} from '#contracts';
import { AgentSessions } from '#platform/agents';

const NOTICE = 'This is shared, not private: a session keeps only entries private.';

/** Their text is read by other agents, and has no private namespace. */
const ALWAYS_SHARED = new Set<Operation>([
  logDecision,
  addNode,
  addEdge,
  addChain,
  updateNode,
  graphImport,
  trailSave,
  trailMerge,
  learn,
  lockCreate,
]);

const RECORDING = new Set<Operation>([memAdd, memBatchAdd]);

/** Tells an agent in a session of each write that the session did not keep private. */
@Injectable()
export class SessionNotices {
  constructor(private readonly sessions: AgentSessions) {}

  /** The session is looked up first, so that a write which has happened cannot fail for its notice. */
  async around(operation: Operation, call: Call, send: () => Promise<unknown>): Promise<unknown> {
    const notice = await this.noticeFor(operation, call);
    if (notice === undefined) return send();
    const result = (await send()) as { notice?: string };
    return { ...result, notice: [notice, result.notice].filter(Boolean).join(' ') };
  }

  private async noticeFor(operation: Operation, call: Call): Promise<string | undefined> {
    if (RECORDING.has(operation)) return this.formerSessionNotice(call);
    const sessions = ALWAYS_SHARED.has(operation) ? await this.sessions.inForce(call) : [];
    return sessions.length > 0 ? NOTICE : undefined;
  }

  /** A session from format 1 was every checkout's, so nothing tells which agent it should now hold for. */
  private async formerSessionNotice(call: Call): Promise<string | undefined> {
    const { formerName } = call.caller;
    if (formerName === undefined) return undefined;
    const own = await this.sessions.inForce(call);
    const former = await this.sessions.inForce({ ...call, caller: { ...call.caller, agent: formerName } });
    if (own.length > 0 || former.length === 0) return undefined;
    return `The session of ${formerName} does not keep your entries private. Start your own, and end that one with agent_id ${formerName}.`;
  }
}
