import { type DomainEvent, MindError } from '#contracts';
import type { Decider } from '#platform/event-log';
import {
  dealsFor,
  noSuchThread,
  readerIn,
  type Speaker,
  streams,
  type Thread,
  threaded,
  type ThreadsState,
} from './thread.js';

export interface PostMessage {
  by: Speaker;
  id: string;
  thread: string;
  subject: string;
  body: string;
  tags: string[];
  reply_to?: string;
}

export interface Posted {
  message_id: string;
  seq: number;
  /** Whom to wake. */
  members: string[];
}

export function messageEvent(
  { id: thread, project }: Thread,
  seq: number,
  { id, reply_to, subject, body, tags }: Omit<PostMessage, 'by' | 'thread'>,
  deals_for?: string,
): DomainEvent {
  return {
    type: 'message.posted',
    stream: streams.posts(thread),
    audience: `thread:${thread}`,
    project,
    subjects: [id],
    data: { id, thread, seq, reply_to, deals_for },
    text: { subject, body, tags },
  };
}

export const postMessage: Decider<ThreadsState, PostMessage, Posted> = {
  ...threaded,
  reads: ({ thread }) => ({ streams: [streams.thread(thread), streams.posts(thread)] }),
  decide(state, { by, thread: threadId, ...message }) {
    const thread = state.joinedBy(by, threadId);
    if (!thread) return noSuchThread();
    if (thread.archived)
      return new MindError('conflict', 'The thread is archived.', {
        hint: 'Call agents with the mode unarchive, or start another.',
      });
    const seq = (state.lastSeq.get(threadId) ?? 0) + 1;
    const isReply = by.agent !== thread.creator;
    const posted = messageEvent(thread, seq, message, isReply ? dealsFor(thread, by) : undefined);
    return { events: [posted], result: { message_id: message.id, seq, members: thread.members } };
  },
};

export interface Mark {
  thread: string;
  seq: number;
}

/** What the caller is to be shown. It is stored, so that a retry shows the same and no mail is consumed unseen. */
export interface Shown {
  ids: string[];
  unread: number;
  next_cursor: string | null;
}

export const markRead: Decider<
  ThreadsState,
  { by: Speaker; marks: Mark[]; shown?: Shown },
  { advanced: Mark[]; shown?: Shown }
> = {
  ...threaded,
  reads: ({ by, marks }) => ({
    streams: marks.flatMap(({ thread }) => [
      streams.thread(thread),
      streams.posts(thread),
      streams.reads(thread, by.agent),
      ...(by.bridgeAgent === undefined ? [] : [streams.reads(thread, by.bridgeAgent)]),
    ]),
  }),
  decide(state, { by, marks, shown }) {
    const furthest = new Map<string, number>();
    for (const { thread, seq } of marks) furthest.set(thread, Math.max(seq, furthest.get(thread) ?? 0));
    const events: DomainEvent[] = [];
    const advanced: Mark[] = [];
    for (const [id, wanted] of furthest) {
      const thread = state.joinedBy(by, id);
      if (!thread) continue;
      const reader = readerIn(thread, by);
      const stream = streams.reads(id, reader);
      // Never past the last message, or later ones would be hidden.
      const seq = Math.min(wanted, state.lastSeq.get(id) ?? 0);
      if (seq <= (state.readSeq.get(stream) ?? 0)) continue;
      const envelope = {
        stream,
        audience: `agent:${reader}` as const,
        project: thread.project,
        subjects: [],
      };
      events.push({
        type: 'messages.read',
        ...envelope,
        data: { thread: id, reader, seq, deals_for: dealsFor(thread, by) },
        text: null,
      });
      advanced.push({ thread: id, seq });
    }
    return { events, result: { advanced, shown } };
  },
};
