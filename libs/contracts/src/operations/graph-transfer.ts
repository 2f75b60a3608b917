import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { NODE_PAGE, reasoningTraits } from './reasoning.js';
import { importOutcome } from './transfer.js';

const word = z.string().max(255);
const time = z
  .string()
  .max(64)
  .refine((text) => !Number.isNaN(Date.parse(text)), 'must be a time');

/** As in Deciduous's `graph-data.json`. A node that was made here has no number. */
export const portableNode = z.object({
  id: z.int().optional(),
  change_id: word.min(1),
  node_type: word,
  title: z.string(),
  description: z.string().nullish(),
  status: word,
  created_at: time,
  updated_at: time,
  metadata_json: z.string().max(LIMITS.contentLength).nullish(),
});
export type PortableNode = z.infer<typeof portableNode>;

export const portableEdge = z.object({
  id: z.int().optional(),
  from_change_id: word,
  to_change_id: word,
  edge_type: word,
  weight: z.number().nullish(),
  rationale: z.string().max(LIMITS.descriptionLength).nullish(),
  created_at: time,
});
export type PortableEdge = z.infer<typeof portableEdge>;

const outcomes = z.array(importOutcome.pick({ outcome: true, id: true, notes: true }));

export const graphImport = defineOperation({
  ...reasoningTraits,
  name: 'graph_import',
  description:
    "Take nodes and edges in Deciduous's form, each on its own, and repeatably. `mind import` reads the file and calls this.",
  role: 'agent',
  effect: 'changes',
  deadlineMs: 60_000,
  screensItself: ['nodes', 'edges'],
  input: {
    nodes: z.array(portableNode).max(LIMITS.batchEntries).default([]),
    edges: z.array(portableEdge).max(LIMITS.batchEntries).default([]),
    dry_run: z.boolean().optional().describe('Say what would happen, and store nothing.'),
  },
  output: z.object({ nodes: outcomes, edges: outcomes }),
});

export const graphExport = defineOperation({
  ...reasoningTraits,
  name: 'graph_export',
  description:
    "Give the graph in Deciduous's form, oldest first. `mind graph export` numbers it and writes the file.",
  role: 'reader',
  effect: 'reads',
  input: pageArguments(NODE_PAGE, LIMITS.graphPage),
  output: z.object({
    nodes: z.array(portableNode),
    edges: z.array(portableEdge),
    notice: z.string().optional(),
    ...pageResult,
  }),
});
