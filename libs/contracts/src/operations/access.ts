import { z } from 'zod';
import { secondsIn } from '../durations.js';
import { LIMITS } from '../limits.js';
import { globSchema, nameSchema } from '../names.js';
import { defineOperation, ROLES } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';

const access = { category: 'access', service: 'gateway' } as const;

const DURATION_RULE = 'must be a number of seconds, or a duration such as 30m, 12h or 90d, up to 100 years';

const durationSeconds = z
  .union([z.number(), z.string()], DURATION_RULE)
  .transform((given) => secondsIn(String(given)) ?? 0)
  .refine((seconds) => seconds > 0 && seconds <= 36_500 * 86_400, DURATION_RULE);

export const workspaceCreate = defineOperation({
  ...access,
  name: 'workspace_create',
  description: 'Create a workspace, which shares nothing with any other, and its first admin key.',
  role: 'operator',
  effect: 'adds',
  input: { name: nameSchema },
  output: z.object({
    workspace: z.string(),
    key_id: z.string(),
    key: z.string().describe('Shown once: only its hash is stored.'),
  }),
});

export const workspaceRekey = defineOperation({
  ...access,
  name: 'workspace_rekey',
  description:
    'Give a workspace a new admin key, when its own are lost. Its admins see the event workspace.rekeyed. No key is revoked.',
  role: 'operator',
  effect: 'adds',
  input: { name: nameSchema },
  output: workspaceCreate.output,
});

export const keyCreate = defineOperation({
  ...access,
  name: 'key_create',
  description: 'Create a key for this workspace. It can reach no further than the key that creates it.',
  role: 'admin',
  effect: 'adds',
  input: {
    name: nameSchema,
    role: z.enum(ROLES).exclude(['operator']).default('agent'),
    agents: z
      .array(globSchema)
      .max(100)
      .optional()
      .describe("Ids or globs it may speak as. Default: the key's name."),
    projects: z
      .array(globSchema)
      .max(100)
      .optional()
      .describe("Names or globs it reaches. Default: as the caller's key."),
    expires_in: durationSeconds
      .optional()
      .describe('Seconds, or a duration such as 12h or 90d. Default: never.'),
  },
  output: z.object({
    key_id: z.string(),
    key: z.string().describe('Shown once: only its hash is stored.'),
    expires_at: z.string().nullable(),
  }),
});

export const KEY_PAGE = 50;

export const keyList = defineOperation({
  ...access,
  name: 'key_list',
  description: 'List the keys that reach no project beyond yours, oldest first, without their secrets.',
  role: 'admin',
  effect: 'reads',
  input: pageArguments(KEY_PAGE),
  output: z.object({
    keys: z.array(
      z.object({
        key_id: z.string(),
        name: z.string(),
        role: z.enum(ROLES),
        agents: z.array(z.string()),
        projects: z.array(z.string()),
        state: z.enum(['active', 'expired', 'revoked']),
        created_at: z.string(),
        expires_at: z.string().nullable(),
        parent: z.string().optional().describe("Of a machine's key: the key with which it ends."),
      }),
    ),
    ...pageResult,
  }),
});

export const keyRevoke = defineOperation({
  ...access,
  name: 'key_revoke',
  description:
    "Revoke a key, and the machines' keys that were derived from it. Its next call is refused on every replica, and its event feeds end.",
  role: 'admin',
  effect: 'changes',
  input: { key_id: z.string().trim().min(1).max(64) },
  output: z.object({ key_id: z.string(), revoked: z.literal(true) }),
});

export const feedEvent = z.object({
  position: z.int(),
  type: z.string(),
  agent: z.string(),
  project: z.string().nullable(),
  at: z.string(),
  data: z.record(z.string(), z.unknown()),
});

export type FeedEvent = z.infer<typeof feedEvent>;

export const EVENT_PAGE = 50;

export const eventsList = defineOperation({
  ...access,
  name: 'events_list',
  description: "List the events that the caller may see, oldest first. They hold ids, never an entry's text.",
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: {
    after: z.int().min(0).default(0).describe('A log position.'),
    type: z.string().max(64).optional().describe('Such as entry.recorded.'),
    last: z.int().min(1).max(LIMITS.pageSize).optional().describe('Only so many of the newest, on one page.'),
    all_threads: z.boolean().optional().describe('Of every agent that the key may speak as.'),
    ...pageArguments(EVENT_PAGE),
  },
  output: z.object({ events: z.array(feedEvent), notice: z.string().optional(), ...pageResult }),
});
