import { z } from 'zod';
import { pathSchema } from '../code.js';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { blindSpotFields } from './blind-spots.js';
import { embeddingsStatus, serviceStatus } from './health.js';
import { inView, lines, marks, nodeArgument, nodeName, ofGraph, viewed } from './code-fields.js';
import { titled } from './entries.js';

export * from './blind-spots.js';

const code = { ...ofGraph, category: 'code' } as const;

const question = z.string().trim().min(1).max(LIMITS.codeQueryLength);

export const DIMENSIONS = ['structural', 'semantic', 'temporal', 'learned'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const activate = defineOperation({
  ...code,
  name: 'activate',
  description: 'Find the code for a question, a symbol, a stack trace or a whole bug report, best first.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'core',
  input: {
    query: question,
    top_k: z.int().min(1).max(LIMITS.pageSize).optional().describe('Default 10.'),
    under: pathSchema.optional().describe('Only in this folder.'),
    dimensions: z.array(z.enum(DIMENSIONS)).optional().describe('What counts beside words. Default: all.'),
    ...inView,
  },
  output: z.object({
    ...viewed,
    activated: z.array(
      z.object({
        node_id: z.string(),
        path: z.string(),
        lines,
        signature: z.string(),
        score: z.number(),
        ...marks,
      }),
    ),
    mode: z.enum(['hybrid', 'keyword']),
    truncated: z.literal(true).optional().describe('Fewer than top_k are shown, to keep the answer small.'),
    notice: z.string().optional(),
  }),
});

const DIRECTIONS = {
  dependents: 'dependents',
  reverse: 'dependents',
  dependencies: 'dependencies',
  forward: 'dependencies',
  both: 'both',
} as const;
export type Direction = (typeof DIRECTIONS)[keyof typeof DIRECTIONS];

export const IMPACT_PAGE = 100;

const use = z.object({ node_id: z.string(), path: z.string(), line: z.int(), name: z.string() });

export const impact = defineOperation({
  ...code,
  name: 'impact',
  description: 'Show what may break if a symbol or a file changes, nearest first, and the tests to run.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'core',
  input: {
    node_id: nodeArgument,
    depth: z.int().min(1).max(LIMITS.impactDepth).default(3),
    direction: z
      .enum(Object.keys(DIRECTIONS) as (keyof typeof DIRECTIONS)[])
      .default('dependents')
      .transform((given): Direction => DIRECTIONS[given]),
    ...pageArguments(IMPACT_PAGE, LIMITS.impactPage),
    ...inView,
  },
  output: z.object({
    ...viewed,
    node_id: z.string(),
    ...marks,
    affected: z.array(
      z.object({
        node_id: z.string(),
        path: z.string(),
        hops: z.int(),
        via: z.string(),
        confidence: z.number(),
        ...marks,
      }),
    ),
    total: z.int().describe('Affected nodes, on all pages.'),
    tests: z.array(z.string()).describe('Test files that reach it, at any depth, nearest first.'),
    tests_truncated: z.boolean(),
    imported_by: z
      .array(z.string())
      .describe('Other files that name the symbol only to import or re-export it.'),
    unresolved: z.array(use).describe('Uses that might be of this node.'),
    unresolved_total: z.int(),
    ...blindSpotFields,
    ...pageResult,
    notice: z.string().optional(),
  }),
});

const neighbours = z.array(
  z.object({ node_id: z.string(), via: z.string(), line: z.int(), confidence: z.number() }),
);
const citingEntries = z.array(
  z.object({ id: z.string(), title: z.string(), kind: z.string(), stale: z.boolean() }),
);

export const codeRead = defineOperation({
  ...code,
  name: 'code_read',
  description:
    "Read a symbol's or a file's source, with its callers, its callees and the entries that cite it.",
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: {
    node_id: nodeArgument,
    from_line: z.int().min(1).optional().describe('The next_line of an answer that was cut.'),
    ...inView,
  },
  output: z.object({
    ...viewed,
    node_id: z.string(),
    path: z.string(),
    kind: z.string(),
    lines,
    signature: z.string(),
    doc: z.string(),
    fingerprint: z.string().describe('It ignores formatting and comments.'),
    source: z.string(),
    next_line: z.int().nullable(),
    contains: z.array(z.string()),
    callers: neighbours.describe('What uses it. `line` is in the caller.'),
    callees: neighbours.describe('What it uses.'),
    totals: z.object({ contains: z.int(), callers: z.int(), callees: z.int() }),
    decisions: z
      .array(z.object({ id: z.string(), node_type: z.string(), title: z.string(), status: z.string() }))
      .describe('Reasoning that names it.'),
    entries: citingEntries,
    truncated: z.boolean(),
    notice: z.string().optional(),
  }),
});

export const FEEDBACK = ['correct', 'wrong', 'partial'] as const;
export type Feedback = (typeof FEEDBACK)[number];

export const learn = defineOperation({
  ...code,
  name: 'learn',
  description:
    'Say which code did or did not answer a query, so that every agent finds it sooner. It is shared, also in a session.',
  role: 'agent',
  effect: 'adds',
  listedFrom: 'standard',
  input: {
    query: question,
    feedback: z.enum(FEEDBACK).default('correct'),
    node_ids: z.array(nodeName).min(1).max(LIMITS.learnedNodes),
    ...inView,
  },
  output: z.object({
    id: z.string().optional().describe('Of the lesson. An admin can erase its query by it.'),
    ...viewed,
    node_ids: z.array(z.string()),
    unknown: z.array(z.string()).describe('Given ids that are not in the view. Nothing was learned of them.'),
    edges_changed: z.int().describe('The edges of those nodes, whose weight follows from theirs.'),
  }),
});

export const warmup = defineOperation({
  ...code,
  name: 'warmup',
  description: "Tilt this agent's next activate calls towards a task, for about an hour.",
  role: 'agent',
  effect: 'adds',
  listedFrom: 'standard',
  input: { task_description: question, ...inView },
  output: z.object({
    ...viewed,
    primed: z.array(z.object({ node_id: z.string(), strength: z.number() })),
    notice: z.string().optional(),
  }),
});

export const DRIFT_PAGE = 50;

export const drift = defineOperation({
  ...code,
  name: 'drift',
  description: 'Show what changed in the code, and what the fleet learned, since this agent was last here.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: {
    since: z
      .string()
      .trim()
      .max(64)
      .default('last_session')
      .describe('last_session, a duration such as 12h, or a date.'),
    limit: pageArguments(DRIFT_PAGE).limit,
    cursor: z.string().max(100).optional().describe('The next_cursor of the page before.'),
    ...inView,
  },
  output: z.object({
    project: z.string().nullable().describe('Null in a workspace that has no code yet.'),
    branch: z.string().nullable(),
    since: z.string().nullable().describe("Null on the agent's first visit."),
    changed_files: z.array(
      z.object({
        path: z.string(),
        change: z.enum(['added', 'modified', 'removed', 'renamed']),
        from: z.string().optional(),
      }),
    ),
    changed_symbols: z.array(
      z.object({ node_id: z.string(), change: z.enum(['added', 'modified', 'removed']) }),
    ),
    total: z.int().describe('Changed files, on all pages.'),
    learned: z.array(
      z.object({
        id: z.string(),
        agent: z.string(),
        query: z.string(),
        feedback: z.enum(FEEDBACK),
        node_ids: z.array(z.string()),
        at: z.string(),
      }),
    ),
    stale_entries: z.array(titled).describe('Made stale by these changes.'),
    ...pageResult,
    notice: z.string().optional(),
  }),
});

/** Between services only. It builds the view's graph, so that the next question finds it ready. */
export const graphSummary = defineOperation({
  ...code,
  name: 'graph_summary',
  description: "The size of a view's graph.",
  role: 'reader',
  effect: 'reads',
  deadlineMs: 300_000,
  input: inView,
  output: z.object({ node_count: z.int(), edge_count: z.int() }),
});

/** Between services only: the graph service's part of `health`. */
export const graphStatus = defineOperation({
  ...code,
  name: 'graph_status',
  description: "The graph service's state for one workspace.",
  role: 'reader',
  effect: 'reads',
  deadlineMs: 4_000,
  input: {},
  output: z.object({ service: serviceStatus, embeddings: embeddingsStatus }),
});

/** Between services only. */
export const entriesCiting = defineOperation({
  name: 'entries_citing',
  description: 'The entries that the caller may see and that have one of these refs, newest first.',
  category: 'memory',
  service: 'memory',
  role: 'reader',
  effect: 'reads',
  deadlineMs: 4_000,
  input: { refs: z.array(z.string()), limit: z.int(), ...inView },
  output: z.object({ entries: citingEntries }),
});

/** Between services only. A question about code waits for it, so its deadline is short. */
export const gotchasOn = defineOperation({
  name: 'gotchas_on',
  description: 'For each of some nodes, the gotchas on it that the caller may see, newest first.',
  category: 'memory',
  service: 'memory',
  role: 'reader',
  effect: 'reads',
  deadlineMs: 2_400,
  input: { node_ids: z.array(z.string()) },
  output: z.object({ gotchas: z.array(z.array(z.string())) }),
});
