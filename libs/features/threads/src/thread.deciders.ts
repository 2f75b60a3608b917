import { hasRole, LIMITS, MindError } from '#contracts';
import type { Decider, Decision } from '#platform/event-log';
import {
  digestOf,
  noSuchThread,
  type Speaker,
  streams,
  type Thread,
  threaded,
  threadEvent,
  type ThreadsState,
  wasRemoved,
} from './thread.js';

export type Started = { id: string; created: boolean };
export type Changed = { id: string; changed: boolean };

function tooMany(members: string[]): MindError | undefined {
  return members.length > LIMITS.members
    ? new MindError('too_large', `A thread is limited to ${LIMITS.members} members.`)
    : undefined;
}

export interface StartThread extends Thread {
  /** The open thread with the same subject and path, as the caller found it. */
  found?: { id: string; members: string[]; removed: string[] };
}

/** A second thread would only make the subject ambiguous, so whoever starts one comes into the first. */
function joinTwin(twin: Thread, { creator, members: wanted, found }: StartThread): Decision<Started> {
  const known = found?.id === twin.id ? found : undefined;
  // One that was a member when the call began has gone since, and stays out.
  const newcomers = wanted.filter(
    (agent) => !twin.members.includes(agent) && !known?.members.includes(agent),
  );
  const removed = newcomers.find((agent) => known?.removed.includes(agent));
  const runsIt = creator === twin.creator && twin.members.includes(creator);
  if (removed !== undefined && !runsIt) return wasRemoved(removed);
  const members = [...twin.members, ...newcomers];
  const events = newcomers.length > 0 ? [threadEvent('thread.members_changed', { ...twin, members })] : [];
  return tooMany(members) ?? { events, result: { id: twin.id, created: false } };
}

export const startThread: Decider<ThreadsState, StartThread, Started> = {
  ...threaded,
  reads: (thread) => ({ streams: [streams.thread(thread.id)], digests: [digestOf(thread)] }),
  decide({ threads }, thread) {
    const hasOthers = thread.members.some((member) => member !== thread.creator);
    if ([thread.subject, thread.path, hasOthers].filter(Boolean).length < 2)
      return new MindError(
        'invalid',
        'A thread needs two or more of: a subject, a path, a member other than you.',
      );
    const twin = [...threads.values()].find(
      (other) => !other.archived && digestOf(other) === digestOf(thread),
    );
    if (twin) return joinTwin(twin, thread);
    return (
      tooMany(thread.members) ?? {
        events: [threadEvent('thread.started', thread)],
        result: { id: thread.id, created: true },
      }
    );
  },
};

export type ChangeThread = { by: Speaker; id: string } & (
  | { change: 'join'; matchesPath: boolean }
  | { change: 'leave' | 'archive' | 'unarchive' }
  | { change: 'add_member' | 'remove_member'; member: string }
);

function withMember(thread: Thread, member: string, isIn: boolean): Decision<Changed> {
  const { id } = thread;
  if (thread.members.includes(member) === isIn) return { events: [], result: { id, changed: false } };
  const members = isIn ? [...thread.members, member] : thread.members.filter((other) => other !== member);
  return (
    tooMany(members) ?? {
      events: [threadEvent('thread.members_changed', { ...thread, members })],
      result: { id, changed: true },
    }
  );
}

/** One that has left by itself could come back by the thread's path, so its removal is recorded all the same. */
function without(thread: Thread, member: string): Decision<Changed> {
  if (thread.members.includes(member) || thread.path === null) return withMember(thread, member, false);
  return {
    events: [threadEvent('thread.members_changed', thread, member)],
    result: { id: thread.id, changed: false },
  };
}

function archived(thread: Thread, isArchived: boolean): Decision<Changed> {
  const changed = thread.archived !== isArchived;
  const event = threadEvent(isArchived ? 'thread.archived' : 'thread.unarchived', {
    ...thread,
    archived: isArchived,
  });
  return { events: changed ? [event] : [], result: { id: thread.id, changed } };
}

export const changeThread: Decider<ThreadsState, ChangeThread, Changed> = {
  ...threaded,
  reads: ({ id }) => ({ streams: [streams.thread(id)] }),
  decide(state, command) {
    const { by, id } = command;
    const thread =
      command.change === 'join' && command.matchesPath ? state.reachedBy(by, id) : state.joinedBy(by, id);
    if (!thread) return noSuchThread();
    if (command.change === 'join' || command.change === 'leave')
      return withMember(thread, by.agent, command.change === 'join');
    if (command.change === 'unarchive') return archived(thread, false);
    // Once its creator has left, a thread is its members' to run.
    if (by.agent !== thread.creator && thread.members.includes(thread.creator) && !hasRole(by.role, 'admin'))
      return new MindError(
        'forbidden',
        `Only ${thread.creator}, who started the thread, or an admin can do that.`,
      );
    if (command.change === 'add_member') return withMember(thread, command.member, true);
    if (command.change === 'remove_member') return without(thread, command.member);
    return archived(thread, true);
  },
};

export const archiveIfIdle: Decider<ThreadsState, { id: string; since: string }, Changed> = {
  ...threaded,
  reads: ({ id }) => ({ streams: [streams.thread(id), streams.posts(id)] }),
  decide({ threads, lastActivity }, { id, since }) {
    const thread = threads.get(id);
    return thread && (lastActivity.get(id) ?? '') < since
      ? archived(thread, true)
      : { events: [], result: { id, changed: false } };
  },
};
