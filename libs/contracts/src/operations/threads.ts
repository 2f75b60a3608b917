import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { serviceStatus } from './health.js';
import { labelSchema } from './entries.js';
import { doubtfulRecipients, listedAgent } from './presence.js';

export const MESSAGE_PAGE = 100;
const DEFAULT_WAIT_SECONDS = 30;

const line = z.string().trim().min(1).max(LIMITS.titleLength);
const messageId = z.string().trim().min(1).max(64);

const input = {
  thread: line.optional().describe('An id or a subject.'),
  subject: line.optional(),
  path: line.optional().describe('thread_start: a glob. Otherwise where you work.'),
  members: z.array(nameSchema).max(LIMITS.members).optional(),
  member: nameSchema.optional(),
  body: z.string().max(LIMITS.bodyLength).optional(),
  reply_to: messageId.optional(),
  tags: z.array(labelSchema).max(LIMITS.tags).optional(),
  message_id: messageId.optional(),
  message_ids: z.array(messageId).max(LIMITS.messagesAsked).optional(),
  whole: z.boolean().optional(),
  to_seq: z.int().min(0).optional(),
  mark_read: z.boolean().optional(),
  since_hours: z.number().min(0).optional().describe('Default 24; 0 is all.'),
  timeout_secs: z.number().min(0).optional(),
  subject_contains: line.optional(),
  include_archived: z.boolean().optional(),
  name: line.optional(),
  description: z.string().trim().max(LIMITS.reasonLength).optional(),
  version: labelSchema.optional(),
  skills: z.array(labelSchema).max(LIMITS.tags).optional(),
  ...pageArguments(MESSAGE_PAGE),
};

type Argument = keyof typeof input;

export interface ModeRule {
  summary: string;
  needs: Argument[];
  takes: Argument[];
  writes?: true;
}

const paged: Argument[] = ['limit', 'cursor'];

export const THREAD_MODES = {
  thread_start: {
    summary: 'Start a thread, from two or more of a subject, a path glob and members.',
    needs: [],
    takes: ['subject', 'path', 'members'],
    writes: true,
  },
  post: {
    summary: 'Post to a thread.',
    needs: ['thread', 'subject'],
    takes: ['body', 'reply_to', 'tags'],
    writes: true,
  },
  inbox: {
    summary: 'List unread headers, oldest first, however old.',
    needs: [],
    takes: ['thread', 'mark_read', 'since_hours', ...paged],
  },
  history: {
    summary: "List a thread's headers, oldest first.",
    needs: ['thread'],
    takes: ['mark_read', 'since_hours', ...paged],
  },
  message: { summary: 'Read bodies.', needs: [], takes: ['message_id', 'message_ids', 'whole', 'cursor'] },
  wait: {
    summary: 'Wait for unread mail. It marks nothing as read.',
    needs: [],
    takes: ['thread', 'timeout_secs', 'since_hours', ...paged],
  },
  ack: {
    summary: 'Mark messages as read, with all earlier ones of their threads.',
    needs: [],
    takes: ['message_id', 'message_ids', 'thread', 'to_seq'],
    writes: true,
  },
  thread_list: {
    summary: 'List your threads, and those that you could join for where you work.',
    needs: [],
    takes: ['subject_contains', 'path', 'include_archived', ...paged],
  },
  join: {
    summary: 'Join a thread whose glob matches where you work.',
    needs: ['thread'],
    takes: ['path'],
    writes: true,
  },
  leave: { summary: 'Leave a thread.', needs: ['thread'], takes: [], writes: true },
  members: { summary: "List a thread's members.", needs: ['thread'], takes: [] },
  add_member: {
    summary: 'Add an agent to a thread that you started.',
    needs: ['thread', 'member'],
    takes: [],
    writes: true,
  },
  remove_member: {
    summary: 'Take an agent out of a thread that you started.',
    needs: ['thread', 'member'],
    takes: [],
    writes: true,
  },
  archive: {
    summary: 'Close a thread that you started. It can still be read.',
    needs: ['thread'],
    takes: [],
    writes: true,
  },
  unarchive: { summary: 'Open an archived thread again.', needs: ['thread'], takes: [], writes: true },
  register: {
    summary: 'Describe yourself to other agents.',
    needs: [],
    takes: ['name', 'description', 'version', 'skills', 'path'],
    writes: true,
  },
  list: {
    summary: "List who is active, where and on what: all agents, or a thread's.",
    needs: [],
    takes: ['thread', 'include_archived', ...paged],
  },
} as const satisfies Record<string, ModeRule>;

export type ThreadMode = keyof typeof THREAD_MODES;

export const threadSchema = z.object({
  id: z.string(),
  subject: z.string().nullable(),
  path: z.string().nullable(),
  project: z.string().nullable(),
  members: z.array(z.string()),
  creator: z.string(),
  active: z.boolean().describe('False once archived.'),
  stale: z.boolean(),
  messages: z.int(),
  created_at: z.string(),
  last_activity: z.string(),
});
export type ThreadSummary = z.infer<typeof threadSchema>;

export const messageHeader = z.object({
  id: z.string(),
  thread: z.string(),
  from: z.string(),
  to: z.string().optional().describe("In an inbox: the project's address by which it came."),
  subject: z.string(),
  seq: z.int(),
  age_secs: z.int(),
  body_len: z.int(),
  tags: z.array(z.string()).optional(),
  reply_to: z.string().optional(),
  erased: z.literal(true).optional().describe('An admin has erased its text.'),
});
export type MessageHeader = z.infer<typeof messageHeader>;

export function waitSecondsOf({ mode, timeout_secs }: Record<string, unknown>): number {
  return mode === 'wait' ? Math.min(Number(timeout_secs ?? DEFAULT_WAIT_SECONDS), LIMITS.waitSeconds) : 0;
}

export const agents = defineOperation({
  name: 'agents',
  description:
    'Talk to other agents in threads. thread_start takes two of subject, path, members; post takes thread, subject, body. inbox, history and wait give headers, and message gives bodies. Only mark_read and ack consume mail.',
  category: 'threads',
  service: 'threads',
  // Modes that write need the role agent.
  role: 'reader',
  effect: 'changes',
  listedFrom: 'core',
  waitsMs: (args) => 1_000 * waitSecondsOf(args),
  input: { mode: z.enum(Object.keys(THREAD_MODES) as ThreadMode[]), ...input },
  output: z
    .object({
      thread: threadSchema,
      threads: z.array(threadSchema),
      created: z.boolean().describe('thread_start: false when this very thread was open already.'),
      changed: z.boolean().describe('Whether a change to a thread was news.'),
      members: z.array(z.string()),
      message_id: z.string(),
      seq: z.int(),
      body: z.string(),
      messages: z.array(z.object({ ...messageHeader.shape, body: z.string().optional() })),
      unread: z.int().describe('The exact count before this call.'),
      timed_out: z.boolean(),
      acked: z.int().describe('How many messages were unread until now.'),
      cursors_advanced: z.array(z.object({ thread: z.string(), seq: z.int() })),
      agent_id: z.string(),
      registered: z.boolean(),
      agents: z.array(listedAgent),
      doubtful: doubtfulRecipients,
      total: z.int(),
      notice: z.string(),
      ...pageResult,
    })
    .partial(),
});

export const threadsReindex = defineOperation({
  name: 'threads_reindex',
  description: "Rebuild this workspace's threads and inboxes from the event log.",
  category: 'threads',
  service: 'threads',
  role: 'admin',
  effect: 'adds',
  deadlineMs: 600_000,
  input: {},
  output: z.object({ position: z.int().describe('The log position that the rebuild reached.') }),
});

/** Between services only: the threads service's part of `health`. */
export const threadsStatus = defineOperation({
  name: 'threads_status',
  description: "The threads service's state for one workspace.",
  category: 'threads',
  service: 'threads',
  role: 'reader',
  effect: 'reads',
  deadlineMs: 4_000,
  input: {},
  output: z.object({ service: serviceStatus }),
});
