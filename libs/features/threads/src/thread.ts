import { hash } from 'node:crypto';
import { covers, type DomainEvent, MindError, type PastEvent, reachesProject } from '#contracts';
import { type Membership, membersOpenTo, type Reader, sharedNameIn } from '#platform/agents';

export type ThreadEvent = Extract<DomainEvent, { type: `thread.${string}` }>;
export type Speaker = Pick<
  Reader,
  'agent' | 'agents' | 'projects' | 'role' | 'mailbox' | 'formerName' | 'bridgeAgent'
>;

export interface Thread extends Membership {
  id: string;
  subject: string | null;
  path: string | null;
  project: string | null;
  creator: string;
  /** The agent through whose bridge the creator started it, as a subagent or in a role. */
  orchestrator?: string | null;
  archived: boolean;
}

export const streams = {
  thread: (id: string): string => `thread/${id}`,
  /** Apart from the thread's own, so that a post need not restate its members. */
  posts: (id: string): string => `posts/${id}`,
  reads: (id: string, agent: string): string => `reads/${id}/${agent}`,
};

/** Whether a caller reads a thread as a member that these globs match, or by a name that it shares. */
export function isReadAs(thread: Membership, by: Speaker, globs: string[]): boolean {
  return (
    membersOpenTo(thread, by).some((member) => covers(globs, member)) ||
    sharedNameIn(thread, by) !== undefined
  );
}

/** Whose threads a call is about. */
export interface Readers {
  /** Names or globs. */
  members: string[];
  /** Also the threads that this agent's subagents and roles have started, and not left. */
  orchestrator?: string;
}

export function isReadBy(thread: Thread, by: Speaker, { members, orchestrator }: Readers): boolean {
  if (isReadAs(thread, by, members)) return true;
  return (
    orchestrator !== undefined &&
    thread.orchestrator === orchestrator &&
    thread.members.includes(thread.creator)
  );
}

/** The address for which an agent's reply or acknowledgement settles a thread's mail. The sender's own settles nothing. */
export function dealsFor(thread: Thread, by: Speaker): string | undefined {
  const isSender = by.agent === thread.creator && thread.members.includes(by.agent);
  return isSender ? undefined : sharedNameIn(thread, by);
}

/** Whose place in a thread a call moves. Mail to a bridge that is read in a role's session stays read after it. */
export function readerIn(thread: Thread, by: Speaker): string {
  if (by.bridgeAgent === undefined || thread.members.includes(by.agent)) return by.agent;
  return sharedNameIn(thread, by) === by.bridgeAgent ? by.bridgeAgent : by.agent;
}

export function isThreadEvent<Event extends DomainEvent>(event: Event): event is Event & ThreadEvent {
  return event.type.startsWith('thread.');
}

export function threadOf({ data, text, project }: ThreadEvent): Thread {
  return { ...data, project, subject: text?.subject ?? null, path: text?.path ?? null };
}

/** A subject and a path in a project name one thread, whoever is in it. */
export function digestOf({ project, subject, path, members, addresses }: Thread): string {
  // A thread with a project's address is not the one in which that name was a single agent's.
  const names = members.map((member) => (addresses?.includes(member) ? `${member}|` : member));
  return hash(
    'sha256',
    JSON.stringify(['thread', project, subject, path, subject && path && project ? [] : names.toSorted()]),
    'base64url',
  );
}

export function threadEvent(type: ThreadEvent['type'], thread: Thread, barred?: string): DomainEvent {
  const { id, subject, path, project, creator, orchestrator, members, archived } = thread;
  const addresses = members.filter((member) => thread.addresses?.includes(member));
  return {
    type,
    stream: streams.thread(id),
    audience: `thread:${id}`,
    project,
    subjects: [id],
    data: {
      id,
      creator,
      members,
      archived,
      ...(orchestrator && { orchestrator }),
      ...(addresses.length > 0 && { addresses }),
      ...(barred !== undefined && { barred }),
    },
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
    return thread && isReadAs(thread, by, [by.agent]) ? thread : undefined;
  }
}

export const threaded = {
  initial: (): ThreadsState => new ThreadsState(),
  evolve: (state: ThreadsState, event: PastEvent): ThreadsState => state.evolve(event),
};
