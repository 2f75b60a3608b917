import { type Caller, type DomainEvent, mayWriteIn, MindError, notForThisKey } from '#contracts';
import { isInForce, isOpen, isSessionEvent, type SessionEvent, streamOfAgent } from '#platform/agents';
import type { Decider } from '#platform/event-log';

type Latest = SessionEvent | undefined;

/** An agent has at most one session in force in each project. */
interface Whose {
  agent: string;
  project: string | null;
}

function streamOf({ agent, project }: Whose): string {
  return streamOfAgent('session', agent, project);
}

function sessionEvent(
  type: SessionEvent['type'],
  { data, text, project }: Pick<SessionEvent, 'data' | 'text' | 'project'>,
): DomainEvent {
  return {
    type,
    data,
    text: text ?? { title: null, summary: null },
    stream: streamOf({ agent: data.agent, project }),
    audience: `agent:${data.agent}`,
    project,
    subjects: [data.id],
  };
}

const ofOneStream = {
  reads: (whose: Whose) => ({ streams: [streamOf(whose)] }),
  initial: (): Latest => undefined,
  evolve: (latest: Latest, event: DomainEvent): Latest => (isSessionEvent(event) ? event : latest),
};

export interface StartSession extends Whose {
  id: string;
  /** The key whose unnamed calls are to be made in the session, if any. */
  keyId?: string;
  title?: string;
  now: string;
}

export const startSession: Decider<Latest, StartSession, { id: string; created: boolean }> = {
  ...ofOneStream,
  decide(latest, { id, agent, project, keyId, title = null, now }) {
    const joining = keyId === undefined ? [] : [keyId];
    if (!latest || !isOpen(latest)) {
      // The other keys of an expired session have not chosen to publish, so they carry over.
      const keyIds = new Set([
        ...(latest?.type === 'session.expired' ? latest.data.key_ids : []),
        ...joining,
      ]);
      const data = { id, agent, key_ids: [...keyIds], started_at: now };
      return {
        events: [sessionEvent('session.started', { data, project, text: { title, summary: null } })],
        result: { id, created: true },
      };
    }
    const { data } = latest;
    const result = { id: data.id, created: false };
    if (keyId === undefined || data.key_ids.includes(keyId)) return { events: [], result };
    const joined = { ...latest, data: { ...data, key_ids: [...data.key_ids, keyId] } };
    return { events: [sessionEvent('session.joined', joined)], result };
  },
};

/** A key's own session stays its own, even if it is in no project. */
export function mayEnd(by: Pick<Caller, 'keyId' | 'projects'>, { project, data }: SessionEvent): boolean {
  return mayWriteIn(by, project) || data.key_ids.includes(by.keyId);
}

export interface EndSession extends Whose {
  by: Pick<Caller, 'keyId' | 'projects'>;
  summary?: string;
}

export const endSession: Decider<Latest, EndSession, { id: string; agent: string; ended: boolean }> = {
  ...ofOneStream,
  decide(latest, { by, agent, summary }) {
    if (!latest)
      return new MindError('not_found', `${agent} has had no session.`, {
        hint: 'Call mem_session_list, and give agent_id.',
      });
    if (!mayEnd(by, latest)) return notForThisKey(by, `The session of ${agent}`);
    const { data, text } = latest;
    // A summary that comes after the end is still kept.
    const isNews = isInForce(latest) || (summary !== undefined && summary !== text?.summary);
    const ended = sessionEvent('session.ended', {
      ...latest,
      text: { title: text?.title ?? null, summary: summary ?? null },
    });
    return { events: isNews ? [ended] : [], result: { id: data.id, agent, ended: isInForce(latest) } };
  },
};

export const expireSession: Decider<Latest, Whose & { id: string }, object> = {
  ...ofOneStream,
  decide: (latest, { id }) => ({
    events: latest?.data.id === id && isOpen(latest) ? [sessionEvent('session.expired', latest)] : [],
    result: {},
  }),
};
