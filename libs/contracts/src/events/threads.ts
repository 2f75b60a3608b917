import { z } from 'zod';
import type { EventDefinition } from './event.js';

/** A broadcast that some agents have mail. Losing one costs only time. */
export const MAIL_SUBJECT = 'mind.threads.mail';

const thread = {
  topic: 'threads',
  data: z.object({
    id: z.string(),
    creator: z.string(),
    members: z.array(z.string()),
    archived: z.boolean(),
  }),
  text: z.object({
    subject: z.string().nullable(),
    path: z.string().nullable(),
    /** Finds a repeat of an open thread. */
    digest: z.string().optional(),
  }),
  restates: true,
} as const;

export const THREAD_EVENTS = [
  { type: 'thread.started', ...thread },
  { type: 'thread.members_changed', ...thread },
  { type: 'thread.archived', ...thread },
  { type: 'thread.unarchived', ...thread },
  {
    type: 'message.posted',
    topic: 'messages',
    data: z.object({ id: z.string(), thread: z.string(), seq: z.int(), reply_to: z.string().optional() }),
    text: z.object({ subject: z.string(), body: z.string(), tags: z.array(z.string()) }),
    restates: true,
  },
  {
    type: 'messages.read',
    topic: 'messages',
    data: z.object({ thread: z.string(), reader: z.string(), seq: z.int() }),
    text: z.null(),
    restates: true,
  },
] as const satisfies readonly EventDefinition[];
