import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';
import { blindSpotFields } from './blind-spots.js';
import { inView, lines, nodeName } from './code-fields.js';

const reads = { category: 'code', role: 'reader', effect: 'reads' } as const;

const asked = {
  task: z.string().trim().min(1).max(LIMITS.queryLength),
  paths: z.array(nodeName).max(LIMITS.briefPaths).optional().describe('Files or folders that it touches.'),
  ...inView,
};

const fromGraph = {
  project: z.string().nullable(),
  branch: z.string().nullable().describe('The view that answered. Null where there is no code.'),
  code: z.array(z.object({ node_id: z.string(), path: z.string(), lines, signature: z.string().optional() })),
  decisions: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      status: z.string(),
      chosen: z.string().optional(),
      rejected: z.array(z.object({ title: z.string(), reason: z.string().optional() })),
      more_rejected: z.int().optional(),
    }),
  ),
  locks: z.array(
    z.object({
      lock_id: z.string(),
      holder: z.string(),
      name: z.string().optional(),
      nodes: z.array(z.string()),
      expires_at: z.string(),
    }),
  ),
  changes: z
    .array(z.object({ branch: z.string(), by: z.string(), nodes: z.array(z.string()) }))
    .describe('Unmerged edits to that code, on other branches and worktrees.'),
  trails: z.array(
    z.object({ trail_id: z.string(), label: z.string(), by: z.string(), open_questions: z.int() }),
  ),
  notice: z.string().optional(),
};

const entries = z.array(
  z.object({
    id: z.string(),
    title: z.string(),
    kind: z.string(),
    snippet: z.string().optional(),
    stale: z.boolean(),
    attached_to: z.string().optional().describe('The code that it cites.'),
  }),
);

export const brief = defineOperation({
  ...reads,
  name: 'brief',
  description:
    'Start a task here: the code to read, what is known and decided about it, who is working on it, trails to resume, and your mail.',
  service: 'gateway',
  listedFrom: 'core',
  deadlineMs: 40_000,
  input: { ...asked, budget_tokens: z.int().min(100).max(LIMITS.briefTokens).default(1_500) },
  output: z.object({
    ...fromGraph,
    entries,
    inbox: z.object({
      unread: z.int().nullable().describe('Null if the threads service did not answer.'),
      messages: z.array(z.object({ id: z.string(), from: z.string(), subject: z.string() })),
    }),
    omitted: z.record(z.string(), z.int()).describe('For each list, the items that did not fit the budget.'),
    degraded: z.array(z.string()).describe('The services that did not answer. Their parts are empty.'),
  }),
});

/** Between services only. */
export const briefOnCode = defineOperation({
  ...reads,
  name: 'brief_on_code',
  description: "The graph service's part of a brief.",
  service: 'graph',
  deadlineMs: 20_000,
  input: { ...asked, count: z.int() },
  output: z.object({ ...fromGraph, ...blindSpotFields }),
});

/** Between services only. */
export const entriesAttached = defineOperation({
  ...reads,
  name: 'entries_attached',
  description: 'The entries that the caller may see and that cite some nodes or their files, closest first.',
  service: 'memory',
  input: { node_ids: z.array(z.string()), task: z.string(), limit: z.int(), ...inView },
  output: z.object({ entries, total: z.int() }),
});
