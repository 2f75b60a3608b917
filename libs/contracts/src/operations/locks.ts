import { z } from 'zod';
import { pathSchema } from '../code.js';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { blindSpotFields } from './blind-spots.js';
import { pageArguments, pageResult } from '../paging.js';
import { idSchema, inView, nodeName, ofGraph, titleSchema } from './code-fields.js';

export const LOCK_SCOPES = ['node', 'subgraph', 'task'] as const;
export const WATCH_STRATEGIES = ['manual', 'on_ingest'] as const;
export const LOCK_ENDINGS = [
  'released',
  'broken',
  'expired',
  'landed',
  'worktree_removed',
  'agent_exited',
  'agent_idle',
] as const;
export type LockEnding = (typeof LOCK_ENDINGS)[number];
export const LOCK_PAGE = 50;

const locks = { ...ofGraph, category: 'locks' } as const;
const byHolder = { ...locks, role: 'agent', effect: 'changes' } as const;

const own = { lock_id: idSchema.optional().describe('Default: the only lock that the agent holds.') };
const ttl = z.int().min(1).max(LIMITS.lockSeconds);

const lockSummary = z.object({
  lock_id: z.string(),
  holder: z.string(),
  scope: z.enum(LOCK_SCOPES),
  name: z.string().optional(),
  root_nodes: z.array(z.string()),
  exclusive: z.boolean(),
  expires_at: z.string(),
  fence: z.int().describe('Higher than that of every earlier lock.'),
  strategy: z.enum(WATCH_STRATEGIES),
  project: z.string().nullable(),
  branch: z
    .string()
    .nullable()
    .describe("Its checkout's view, or the one that it was taken in. A claim holds in all."),
  kept_by: z.string().optional().describe('The agent whose bridge renews it.'),
});
export type LockSummary = z.infer<typeof lockSummary>;

const region = { nodes_locked: z.int(), edges_locked: z.int(), notice: z.string().optional() };
const branchChange = z.object({
  branch: z.string(),
  by: z.string().describe('Who last pushed to that view.'),
  nodes: z.array(z.string()),
});
export type BranchChange = z.infer<typeof branchChange>;

export const lockCreate = defineOperation({
  ...locks,
  name: 'lock_create',
  description:
    'Claim files, folders, globs, symbols or a named task. If another agent has, the conflict says who.',
  role: 'agent',
  effect: 'adds',
  listedFrom: 'standard',
  input: {
    scope: z
      .enum(LOCK_SCOPES)
      .optional()
      .describe('subgraph also watches the code around the roots. Default: what the other arguments imply.'),
    root_nodes: z
      .array(nodeName)
      .min(1)
      .max(LIMITS.lockRoots)
      .optional()
      .describe('Files, folders, globs and symbols. A path need not exist yet.'),
    name: titleSchema.optional().describe('The task. For code, a word to others on why.'),
    radius: z.int().min(0).max(LIMITS.lockRadius).optional().describe('For subgraph, in edges. Default 2.'),
    ttl_seconds: ttl.default(1_800),
    exclusive: z.boolean().default(true).describe('False claims nothing, and only watches.'),
    strategy: z.enum(WATCH_STRATEGIES).default('manual').describe('As in lock_watch.'),
    kept_by: nameSchema.optional().describe('Leave it out: `mind mcp` sets it, and then renews the lock.'),
    ...inView,
  },
  output: lockSummary.extend({
    ...region,
    overlaps: z
      .array(z.object({ lock_id: z.string(), holder: z.string(), nodes: z.array(z.string()) }))
      .describe("Other agents' locks whose region meets this one's."),
    other_branches: z.array(branchChange).describe('As in lock_diff.'),
  }),
});

export const lockDiff = defineOperation({
  ...locks,
  name: 'lock_diff',
  description:
    "Show what has changed in a lock's region, in its own view and on every other branch and worktree.",
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: {
    ...own,
    limit: z.int().min(1).max(LIMITS.regionNodes).optional().describe('Items in each list. Default 30.'),
    ...inView,
  },
  output: z.object({
    lock_id: z.string(),
    project: z.string(),
    branch: z.string().describe('The view that was compared with the baseline.'),
    new_nodes: z.array(z.string()),
    removed_nodes: z.array(z.string()),
    changed_nodes: z.array(z.string()).describe('Layout and comments do not count.'),
    weight_changes: z.int().describe('Edges of the region whose weight feedback has changed.'),
    structural_changes: z.boolean().describe('Nodes or edges have come or gone.'),
    other_branches: z.array(branchChange).describe('What each view has changed since its merge base.'),
    truncated: z.boolean(),
    ...blindSpotFields,
    notice: z.string().optional(),
  }),
});

export const lockWatch = defineOperation({
  ...byHolder,
  name: 'lock_watch',
  description: "Get a message in your inbox whenever another agent's ingest touches a lock's region.",
  input: { ...own, strategy: z.enum(WATCH_STRATEGIES).default('on_ingest').describe('manual turns it off.') },
  output: lockSummary,
});

export const lockRebase = defineOperation({
  ...byHolder,
  name: 'lock_rebase',
  description: "Accept the changes so far: the code as it is now becomes a lock's baseline.",
  input: { ...own, ...inView },
  output: lockSummary.extend(region),
});

export const lockRenew = defineOperation({
  ...byHolder,
  name: 'lock_renew',
  description: 'Extend a lock before it expires. Its fence stays the same.',
  listedFrom: 'standard',
  input: { ...own, ttl_seconds: ttl.optional().describe('From now. Default: as before.') },
  output: lockSummary,
});

export const lockRelease = defineOperation({
  ...byHolder,
  name: 'lock_release',
  description: 'Give up a lock.',
  listedFrom: 'standard',
  input: own,
  output: z.object({
    lock_id: z.string(),
    released: z.boolean().describe('False if it had ended already.'),
    reason: z.enum(LOCK_ENDINGS).optional().describe('Why it had.'),
    notice: z.string().optional(),
  }),
});

export const lockBreak = defineOperation({
  ...locks,
  name: 'lock_break',
  description: "End any agent's lock. Its holder is told.",
  role: 'admin',
  effect: 'changes',
  input: { lock_id: idSchema, reason: z.string().trim().max(LIMITS.reasonLength).optional() },
  output: z.object({
    lock_id: z.string(),
    holder: z.string(),
    broken: z.boolean().describe('False if it had ended already.'),
  }),
});

export const lockList = defineOperation({
  ...locks,
  name: 'lock_list',
  description: "List every agent's live locks, newest first.",
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: {
    holder: nameSchema.optional(),
    path: pathSchema.optional().describe('Only those that cover something in this file or folder.'),
    ...pageArguments(LOCK_PAGE),
  },
  output: z.object({ locks: z.array(lockSummary), total: z.int(), ...pageResult }),
});

export const lockTouch = z.object({
  lock_id: z.string(),
  holder: z.string(),
  claimed: z.boolean().describe('False if the change is only in what the lock watches.'),
  expires_at: z.string(),
  nodes: z.array(z.string()).describe('The first few.'),
});
export type LockTouch = z.infer<typeof lockTouch>;

/** Between services only. When it answers, the holders who watch have been sent word. */
export const locksTouched = defineOperation({
  ...locks,
  name: 'locks_touched',
  description: "The other agents' locks whose region a push has changed.",
  role: 'reader',
  effect: 'reads',
  input: { ...inView, tree: z.string(), previous_tree: z.string() },
  output: z.object({ touches: z.array(lockTouch) }),
});
