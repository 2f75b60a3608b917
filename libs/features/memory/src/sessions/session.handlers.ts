import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import {
  type Call,
  covers,
  cutPage,
  ENTRY_PAGE,
  jsonBytes,
  memSessionEnd,
  memSessionEvents,
  memSessionList,
  memSessionStart,
  MindError,
  momentOf,
  pageOf,
  PRIVATE_PREFIX,
  reachesProject,
  type ResultOf,
  type sessionSchema,
} from '#contracts';
import {
  AgentSessions,
  isInForce,
  isOpen,
  isSessionEvent,
  projectForAgent,
  type Session,
} from '#platform/agents';
import { Handles } from '#platform/bus';
import { EventLog, LogReader, newId } from '#platform/event-log';
import { isEntryEvent } from '../entries/entry.js';
import { endSession, mayEnd, startSession } from './session.deciders.js';
import { refuseUnlessAgentIsClear, Sessions } from './sessions.js';

function named(
  session_id: string,
  agent_id: string,
): { session_id: string; agent_id: string; namespace: string } {
  return { session_id, agent_id, namespace: PRIVATE_PREFIX + agent_id };
}

function described(session: Session): z.infer<typeof sessionSchema> {
  const { type, data, text, project, at } = session;
  return {
    ...named(data.id, data.agent),
    project,
    state: isOpen(session) ? 'open' : type === 'session.expired' ? 'expired' : 'ended',
    started_at: data.started_at,
    ended_at: isOpen(session) ? null : at,
    title: text?.title ?? null,
    summary: text?.summary ?? null,
  };
}

/** A call that names no agent is about all that its key may speak as. */
function agentsOf({ caller }: Call): string[] {
  if (caller.isUnnamed) return caller.agents;
  return [caller.agent, caller.formerName].filter((name) => name !== undefined);
}

@Injectable()
export class SessionHandlers {
  constructor(
    private readonly log: EventLog,
    private readonly reader: LogReader,
    private readonly sessions: Sessions,
    private readonly agentSessions: AgentSessions,
  ) {}

  @Handles(memSessionStart)
  async start(made: Call<typeof memSessionStart>): Promise<ResultOf<typeof memSessionStart>> {
    const call = await this.sessions.bind(made);
    const { agent, hasOwnName } = call.caller;
    // A bridge names its agent in every call. Its key's unnamed calls are someone else's.
    const keyId = hasOwnName ? undefined : call.caller.keyId;
    const current = call.session;
    const joinsCurrent = current?.data.agent === agent && isOpen(current) && mayEnd(call.caller, current);
    const project = joinsCurrent ? current.project : projectForAgent(call);
    const now = new Date().toISOString();
    const command = { id: newId('ses'), agent, project, keyId, title: call.args.title, now };
    const { result, head } = await this.log.execute(call, startSession, command);

    // A repeated call gets the first one's session, which may be over by now.
    const open = await this.agentSessions.openIn(call.caller.workspace, head);
    const session = open.find(({ data }) => data.id === result.id);
    if (session) return { ...named(result.id, session.data.agent), created: result.created };
    throw new MindError('conflict', `The session ${result.id} was started, and has ended or expired since.`, {
      hint: 'To start another, call again with a new idempotency_key.',
      details: { session_id: result.id },
    });
  }

  @Handles(memSessionEnd)
  async end(made: Call<typeof memSessionEnd>): Promise<ResultOf<typeof memSessionEnd>> {
    const call = await this.sessions.bind(made);
    if (!call.session) refuseUnlessAgentIsClear(call);
    const { args } = call;
    const caller = { ...call.caller, agent: call.session?.data.agent ?? call.caller.agent };
    const latest = await this.agentSessions.ofAgent({ caller, head: call.head });
    const endable = latest.filter((each) => isInForce(each) && mayEnd(caller, each));
    const session = endable.find(({ project }) => project === args.project) ?? endable[0] ?? latest[0];
    const project = session?.project ?? null;
    const command = { by: caller, agent: caller.agent, project, summary: args.summary || undefined };
    const { result, head } = await this.log.execute(call, endSession, command);

    const [other] = await this.agentSessions.inForce({ ...made, head });
    const notice =
      other &&
      `New entries still stay private, because of the session ${other.data.id} of ${other.data.agent}.`;
    return { ...named(result.id, result.agent), ended: result.ended, notice };
  }

  @Handles(memSessionList)
  async list(call: Call<typeof memSessionList>): Promise<ResultOf<typeof memSessionList>> {
    const { caller, head, args } = call;
    const wanted = Number(args.cursor ?? 0) + (args.limit ?? ENTRY_PAGE) + 1;
    const positions = (await this.agentSessions.openIn(caller.workspace, head))
      .filter(({ data, project }) => covers(agentsOf(call), data.agent) && reachesProject(caller, project))
      .map(({ position }) => position);
    const open = await this.reader.select(caller.workspace, { positions, newestFirst: true, limit: wanted });
    const closings = await this.reader.select(caller.workspace, {
      topics: ['sessions'],
      types: ['session.ended', 'session.expired'],
      audiences: agentsOf(call).map((agent) => `agent:${agent}`),
      projects: caller.projects,
      since: momentOf(args.since ?? ''),
      newestFirst: true,
      // Twice over, since a session that has expired is closed again when it is ended.
      limit: 2 * wanted,
    });
    const latest = new Map<string, Session>();
    for (const session of [...open, ...closings].filter(isSessionEvent))
      if (!latest.has(session.data.id)) latest.set(session.data.id, session);
    const { items, ...page } = pageOf([...latest.values()].map(described), args, {
      defaultLimit: ENTRY_PAGE,
    });
    return { sessions: items, ...page };
  }

  @Handles(memSessionEvents)
  async events(call: Call<typeof memSessionEvents>): Promise<ResultOf<typeof memSessionEvents>> {
    const { caller, args } = call;
    const id = args.session_id ?? (await this.latestId(call));
    const audiences = agentsOf(call).map((agent) => `agent:${agent}`);
    const own = await this.reader.select(caller.workspace, {
      topics: ['sessions'],
      audiences,
      projects: caller.projects,
      data: { id },
      limit: 1_000,
    });
    const steps = own.filter(isSessionEvent);
    const first = steps[0];
    const last = steps.at(-1);
    if (!first || !last)
      throw new MindError('not_found', 'There is no such session.', {
        hint: 'Call mem_session_list for ids.',
      });

    const { agent } = first.data;
    const end = await this.endOf(caller.workspace, steps);
    const written = await this.reader.select(caller.workspace, {
      agent,
      audiences: ['workspace', `agent:${agent}`],
      projects: caller.projects,
      after: Math.max(first.position - 1, Number(args.cursor ?? 0)),
      before: end,
      limit: (args.limit ?? ENTRY_PAGE) + 1,
    });
    const events = written.map((event) => ({
      position: event.position,
      type: event.type,
      at: event.at,
      id: 'id' in event.data ? event.data.id : undefined,
      title: isEntryEvent(event) ? event.text?.title : undefined,
    }));
    const session = described(last);
    const { items, ...page } = cutPage(events, {
      limit: args.limit,
      defaultLimit: ENTRY_PAGE,
      reservedBytes: jsonBytes(session),
      cursorAfter: ({ position }) => position,
    });
    return { session, events: items, ...page };
  }

  private async latestId(call: Call): Promise<string> {
    const bound = await this.sessions.bind(call);
    if (bound.session) return bound.session.data.id;
    const [latest] = await this.agentSessions.ofAgent(bound);
    return latest?.data.id ?? '';
  }

  /** The first position that is not the session's. One that has expired lasts until the next is started. */
  private async endOf(workspace: string, steps: Session[]): Promise<number | undefined> {
    const ending = steps.find((step) => !isInForce(step));
    if (ending) return ending.position + 1;
    const last = steps.at(-1);
    const [next] = await this.reader.select(workspace, {
      stream: last?.stream,
      after: last?.position,
      types: ['session.started'],
      limit: 1,
    });
    return next?.position;
  }
}
