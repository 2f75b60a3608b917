import { z } from 'zod';
import { branchSchema } from '../code.js';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';
import { idSchema } from './code-fields.js';
import { labelSchema, titled } from './entries.js';

export const NODE_TYPES = [
  'goal',
  'option',
  'decision',
  'action',
  'outcome',
  'observation',
  'revisit',
] as const;
export const NODE_STATUSES = [
  'pending',
  'active',
  'completed',
  'rejected',
  'superseded',
  'abandoned',
] as const;
export const EDGE_TYPES = [
  'leads_to',
  'chosen',
  'rejected',
  'requires',
  'blocks',
  'enables',
  'took_from',
] as const;
export type EdgeType = (typeof EDGE_TYPES)[number];
export const NODE_PAGE = 100;
export const BRANCH_PAGE = 20;

export const reasoningTraits = { category: 'reasoning', service: 'graph' } as const;
const writes = { ...reasoningTraits, role: 'agent', effect: 'adds' } as const;

const title = z.string().trim().min(1).max(LIMITS.titleLength);
const prose = z.string().trim().max(LIMITS.descriptionLength);
const rationale = z.string().trim().max(LIMITS.reasonLength).optional();
const edgeType = z.enum(EDGE_TYPES).default('leads_to');
const leased = {
  branch: branchSchema.optional().describe('A label. It takes a ten-second lease on that branch.'),
};

const nodeFacts = {
  description: prose.optional(),
  status: z.enum(NODE_STATUSES).optional(),
  confidence: z.int().min(0).max(100).optional(),
  commit: labelSchema.optional(),
  files: z
    .array(z.string().trim().min(1).max(LIMITS.refLength))
    .max(LIMITS.refs)
    .optional()
    .describe('path or path#Symbol.'),
  prompt: prose.optional().describe('The request that led to it.'),
};

export const newNode = z.object({ node_type: z.enum(NODE_TYPES), title, ...nodeFacts });
export type NewNode = z.infer<typeof newNode>;

export const nodeSummary = z.object({
  id: z.string(),
  node_type: z.enum(NODE_TYPES),
  title: z.string(),
  status: z.enum(NODE_STATUSES),
  confidence: z.int().optional(),
  branch: z.string().optional(),
  project: z.string().optional(),
  author: z.string(),
  created_at: z.string(),
});
export type NodeSummary = z.infer<typeof nodeSummary>;

export const edgeSummary = z.object({
  id: z.string(),
  from_node_id: z.string(),
  to_node_id: z.string(),
  edge_type: z.enum(EDGE_TYPES),
  rationale: z.string().optional(),
});
export type EdgeSummary = z.infer<typeof edgeSummary>;

const option = z.union(
  [title, z.strictObject({ title, description: prose.optional(), reason: rationale })],
  'must be a title, or {title, reason}',
);

export const logDecision = defineOperation({
  ...writes,
  name: 'log_decision',
  description:
    'Record a choice with the options that you turned down, so that nobody undoes it unawares. Always shared.',
  listedFrom: 'core',
  input: {
    title,
    chosen_option: option,
    rejected_options: z.array(option).max(LIMITS.tags).optional(),
    rationale,
    files: nodeFacts.files,
    parent_node_id: idSchema.optional(),
    confidence: nodeFacts.confidence,
    commit: nodeFacts.commit,
    branch: branchSchema.optional(),
  },
  output: z.object({
    decision_id: z.string(),
    chosen: titled,
    rejected: z.array(titled),
    notice: z.string().optional(),
  }),
});

export const addNode = defineOperation({
  ...writes,
  name: 'add_node',
  description:
    'Add a goal, an option, a decision, an action, an outcome, an observation or a revisit, under a parent if it has one.',
  listedFrom: 'standard',
  input: {
    ...newNode.shape,
    parent_id: idSchema.optional(),
    edge_type: edgeType.describe('From the parent.'),
    rationale,
    ...leased,
  },
  output: z.object({ id: z.string(), edge_id: z.string().optional(), notice: z.string().optional() }),
});

export const addEdge = defineOperation({
  ...writes,
  name: 'add_edge',
  description:
    'Link two nodes, from cause to effect. took_from runs from the idea to the node that reuses it.',
  listedFrom: 'standard',
  input: { from_node_id: idSchema, to_node_id: idSchema, edge_type: edgeType, rationale, ...leased },
  output: z.object({
    id: z.string(),
    created: z.boolean().describe('False when they were so linked already.'),
    notice: z.string().optional(),
  }),
});

export const addChain = defineOperation({
  ...writes,
  name: 'add_chain',
  description: 'Add several nodes and edges, all or none.',
  listedFrom: 'standard',
  deadlineMs: 30_000,
  input: {
    nodes: z
      .array(z.strictObject({ label: idSchema.optional(), ...newNode.shape }))
      .min(1)
      .max(LIMITS.chainNodes),
    edges: z
      .array(z.strictObject({ from: idSchema, to: idSchema, edge_type: edgeType, rationale }))
      .max(LIMITS.chainEdges)
      .optional()
      .describe('Between labels or ids. Default: each node leads to the next.'),
    parent_id: idSchema.optional().describe('It leads to the first node.'),
    branch: branchSchema.optional(),
  },
  output: z.object({
    ids: z.record(z.string(), z.string()).describe('By label.'),
    nodes: z.array(z.object({ id: z.string(), label: z.string().optional() })),
    edges: z.array(edgeSummary.omit({ rationale: true })),
    notice: z.string().optional(),
  }),
});

export const updateNode = defineOperation({
  ...writes,
  name: 'update_node',
  description: 'Change what is given of a node. Giving its files again accepts their code as it now stands.',
  effect: 'changes',
  listedFrom: 'standard',
  input: { node_id: idSchema, title: title.optional(), ...nodeFacts, ...leased },
  output: z.object({ ...nodeSummary.shape, notice: z.string().optional() }),
});

export const deleteNode = defineOperation({
  ...writes,
  name: 'delete_node',
  description:
    'Hide a node that was a mistake, with its edges. For one that no longer holds, change its status.',
  effect: 'changes',
  input: { node_id: idSchema },
  output: z.object({ id: z.string() }),
});

export const deleteEdge = defineOperation({
  ...writes,
  name: 'delete_edge',
  description: 'Take away an edge.',
  effect: 'changes',
  input: { from_node_id: idSchema, to_node_id: idSchema, edge_type: edgeType },
  output: z.object({ id: z.string() }),
});
