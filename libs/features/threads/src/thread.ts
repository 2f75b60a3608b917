import { hash } from 'node:crypto';
import { type Caller, type DomainEvent, MindError, type PastEvent, reachesProject } from '#contracts';

export type ThreadEvent = Extract<DomainEvent, { type: `thread.${string}` }>;
export type Speaker = Pick<Caller, 'agent' | 'projects' | 'role'>;

export interface Thread {
  id: string;
  subject: string | null;
  path: string | null;
  project: string | null;
  creator: string;
  members: string[];
  archived: boolean;
}

export const streams = {
  thread: (id: string): string => `thread/${id}`,
  /** Apart from the thread's own, so that a post need not restate its members. */
  posts: (id: string): string => `posts/${id}`,
  reads: (id: string, agent: string): string => `reads/${id}/${agent}`,
};

export function isThreadEvent<Event extends DomainEvent>(event: Event): event is Event & ThreadEvent {
  return event.type.startsWith('thread.');
}

export function threadOf({ data, text, project }: ThreadEvent): Thread {
  return { ...data, project, subject: text?.subject ?? null, path: text?.path ?? null };
}

/** A subject and a path in a project name one thread, whoever is in it. */
export function digestOf({ project, subject, path, members }: Thread): string {
  return hash(
    'sha256',
    JSON.stringify(['thread', project, subject, path, subject && path && project ? [] : members.toSorted()]),
    'base64url',
  );
}

export function threadEvent(type: ThreadEvent['type'], thread: Thread, barred?: string): DomainEvent {
  const { id, subject, path, project, creator, members, archived } = thread;
  return {
    type,
    stream: streams.thread(id),
    audience: `thread:${id}`,
    project,
    subjects: [id],
    data: { id, creator, members, archived, ...(barred !== undefined && { barred }) },
    text: { subject, path, digest: archived ? undefined : digestOf(thread) },
  };
}

/** The same for a thread that is hidden as for one that does not exist. */
export function noSuchThread(): MindError {
  return new MindError('not_found', 'There is no such thread among those that you can see.', {
    hint: 'Call agents with the mode thread_list. To join a thread by its glob, give the path that you work in.',
  });
}

export function wasRemoved(agent: string): MindError {
  return new MindError('forbidden', `${agent} was removed from that thread.`, {
    hint: 'The agent that started it can call agents with the mode add_member.',
  });
}

/** For a repeated call, whose first answer would no longer be true. */
export function undoneSince(): MindError {
  return new MindError(
    'conflict',
    'This call was carried out, but the thread has changed since, and it no longer holds.',
    {
      hint: 'Call agents with the mode thread_list. To do it again, use a new idempotency_key.',
    },
  );
}

/** The threads that one decision has read. */
export class ThreadsState {
  readonly threads = new Map<string, Thread>();
  readonly lastSeq = new Map<string, number>();
  readonly lastActivity = new Map<string, string>();
  /** By the stream of an agent's reads. */
  readonly readSeq = new Map<string, number>();

  evolve(event: PastEvent): this {
    const noteActivity = (id: string): void => {
      if (event.at > (this.lastActivity.get(id) ?? '')) this.lastActivity.set(id, event.at);
    };
    if (isThreadEvent(event)) {
      this.threads.set(event.data.id, threadOf(event));
      noteActivity(event.data.id);
    } else if (event.type === 'message.posted') {
      this.lastSeq.set(event.data.thread, event.data.seq);
      noteActivity(event.data.thread);
    } else if (event.type === 'messages.read') this.readSeq.set(event.stream, event.data.seq);
    return this;
  }

  reachedBy(by: Speaker, id: string): Thread | undefined {
    const thread = this.threads.get(id);
    return thread && reachesProject(by, thread.project) ? thread : undefined;
  }

  joinedBy(by: Speaker, id: string): Thread | undefined {
    const thread = this.reachedBy(by, id);
    return thread?.members.includes(by.agent) ? thread : undefined;
  }
}

export const threaded = {
  initial: (): ThreadsState => new ThreadsState(),
  evolve: (state: ThreadsState, event: PastEvent): ThreadsState => state.evolve(event),
};
