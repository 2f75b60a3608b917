import { z } from 'zod';
import { erasure } from './erasure.js';
import type { EventDefinition } from './event.js';

/** A broadcast that some agents have mail. Losing one costs only time. */
export const MAIL_SUBJECT = 'mind.threads.mail';

const thread = {
  topic: 'threads',
  data: z.object({
    id: z.string(),
    creator: z.string(),
    /** The agent through whose bridge the creator started it, as a subagent or in a role. */
    orchestrator: z.string().optional(),
    members: z.array(z.string()),
    /** The members that stand for whoever works on a project. */
    addresses: z.array(z.string()).optional(),
    archived: z.boolean(),
    /** An agent that was removed after it had left. */
    barred: z.string().optional(),
  }),
  text: z.object({
    subject: z.string().nullable(),
    path: z.string().nullable(),
    /** Finds a repeat of an open thread. */
    digest: z.string().optional(),
  }),
  restates: true,
} as const;

/** The address of a project, whose mail in the thread is now dealt with up to `seq`. */
const deals_for = z.string().optional();

export const THREAD_EVENTS = [
  { type: 'thread.started', ...thread },
  { type: 'thread.members_changed', ...thread },
  { type: 'thread.archived', ...thread },
  { type: 'thread.unarchived', ...thread },
  {
    type: 'message.posted',
    topic: 'messages',
    data: z.object({
      id: z.string(),
      thread: z.string(),
      seq: z.int(),
      reply_to: z.string().optional(),
      deals_for,
    }),
    text: z.object({ subject: z.string(), body: z.string(), tags: z.array(z.string()) }),
    restates: true,
  },
  {
    type: 'messages.read',
    topic: 'messages',
    data: z.object({ thread: z.string(), reader: z.string(), seq: z.int(), deals_for }),
    text: z.null(),
    restates: true,
  },
  {
    // Any service may leave word for an agent. The threads service turns it into a message.
    type: 'notice.raised',
    topic: 'notices',
    data: z.object({
      to: z.string(),
      /** `to` stands for whoever works on a project: the one that the sender works on, or another. */
      addressed: z.enum(['own', 'other']).optional(),
      /** Null for the server. */
      from: z.string().nullable(),
      /** The id of a lock or a trail. Notices about one thing share a thread. */
      about: z.string(),
      /** The log position of what it reports, if the same might be reported twice. */
      cause: z.int().optional(),
      /** Equal for two causes that come to the same. */
      state: z.string().optional(),
    }),
    text: z.object({ thread: z.string(), subject: z.string(), body: z.string() }),
    positions: [['cause']],
    restates: true,
  },
  {
    type: 'notices.delivered',
    topic: 'messages',
    data: z.object({ up_to: z.int() }),
    text: z.null(),
    positions: [['up_to']],
    restates: true,
  },
  {
    // The notice about something quoted text that is now erased, so the threads service erases its message.
    type: 'notice.withdrawn',
    topic: 'notices',
    data: z.object({ about: z.string() }),
    text: z.null(),
  },
  { type: 'threads.erased', topic: 'threads', ...erasure },
] as const satisfies readonly EventDefinition[];
