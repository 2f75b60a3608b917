import { z } from 'zod';
import { branchSchema } from '../code.js';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { idSchema } from './code-fields.js';
import { momentSchema, refReport } from './entries.js';
import {
  BRANCH_PAGE,
  edgeSummary,
  NODE_PAGE,
  NODE_STATUSES,
  NODE_TYPES,
  nodeSummary,
  reasoningTraits,
} from './reasoning.js';

const reads = { ...reasoningTraits, role: 'reader', effect: 'reads' } as const;

const neighbourEdge = z.object({
  ...edgeSummary.shape,
  title: z.string().describe('Of the node at the other end.'),
});

export const showNode = defineOperation({
  ...reads,
  name: 'show_node',
  description: 'Read a node with its edges, and whether the code that it names has changed since.',
  listedFrom: 'standard',
  input: {
    node_id: idSchema,
    earlier: z.int().min(1).max(LIMITS.pageSize).optional().describe('As it stood so many updates ago.'),
    whole: z.boolean().optional().describe('All of it, however long.'),
    diff: z.boolean().optional().describe('Show how the code changed.'),
    branch: branchSchema.optional().describe('The view to compare its files with.'),
  },
  output: z.object({
    ...nodeSummary.shape,
    description: z.string().optional(),
    prompt: z.string().optional(),
    commit: z.string().optional(),
    updated_at: z.string(),
    files: z.array(z.string()),
    stale: z.boolean().describe('The code of one of its files has changed.'),
    refs: z.array(refReport),
    edges_from: z.array(neighbourEdge).describe('That start at it.'),
    edges_to: z.array(neighbourEdge).describe('That end at it.'),
    truncated: z.boolean(),
    notice: z.string().optional(),
  }),
});

const graphPage = pageArguments(NODE_PAGE, LIMITS.graphPage);
const subgraph = {
  nodes: z.array(nodeSummary),
  edges: z.array(edgeSummary).describe('Each comes on the page of its later node.'),
  total: z.int(),
  notice: z.string().optional(),
  ...pageResult,
};
const walk = {
  ...reads,
  input: { node_id: idSchema, max_depth: z.int().min(1).max(1_000).default(50), ...graphPage },
  output: z.object({ ...subgraph, nodes: z.array(z.object({ ...nodeSummary.shape, depth: z.int() })) }),
};

export const getAncestors = defineOperation({
  ...walk,
  name: 'get_ancestors',
  description: 'List a node and what led to it, nearest first.',
});
export const getDescendants = defineOperation({
  ...walk,
  name: 'get_descendants',
  description: 'List a node and what followed from it, nearest first.',
});

const ofBranch = { branch: branchSchema.optional().describe('Only nodes with this label.') };

export const queryNodes = defineOperation({
  ...reads,
  name: 'query_nodes',
  description:
    'Find reasoning by words and meaning, by file, type, status or branch. Without search, newest first.',
  listedFrom: 'standard',
  input: {
    search: z.string().trim().min(1).max(LIMITS.queryLength).optional(),
    type: z.enum(NODE_TYPES).optional(),
    status: z.enum(NODE_STATUSES).optional(),
    file: z
      .string()
      .trim()
      .min(1)
      .max(LIMITS.refLength)
      .optional()
      .describe('A file, a folder or path#Symbol.'),
    since: momentSchema.optional().describe('A duration such as 3d, or a date.'),
    ...ofBranch,
    ...graphPage,
  },
  output: z.object({
    ...subgraph,
    mode: z.enum(['hybrid', 'keyword']).optional(),
  }),
});

export const getGraph = defineOperation({
  ...reads,
  name: 'get_graph',
  description: 'List the whole graph of reasoning, oldest first.',
  input: {
    ...ofBranch,
    mermaid: z.boolean().optional().describe('Also as a Mermaid flowchart.'),
    ...graphPage,
  },
  output: z.object({ ...subgraph, mermaid: z.string().optional() }),
});

export const findOrphans = defineOperation({
  ...reads,
  name: 'find_orphans',
  description: 'List the nodes, other than goals, that nothing leads to.',
  input: { ...ofBranch, ...graphPage },
  output: z.object({ orphans: z.array(nodeSummary), total: z.int(), ...pageResult }),
});

export const checkActivity = defineOperation({
  ...reads,
  name: 'check_activity',
  description: "Show the leases that are held, and each branch's newest node.",
  input: pageArguments(BRANCH_PAGE),
  output: z.object({
    leases: z.array(
      z.object({
        project: z.string().nullable(),
        branch: z.string(),
        holder: z.string(),
        expires_at: z.string(),
      }),
    ),
    branches: z.array(
      z.object({
        project: z.string().nullable(),
        branch: z.string().nullable(),
        nodes: z.int(),
        last_node: nodeSummary,
      }),
    ),
    ...pageResult,
  }),
});
