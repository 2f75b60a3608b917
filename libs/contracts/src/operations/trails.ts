import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { doubtfulRecipients } from './presence.js';
import { idSchema, inView, nodeName, ofGraph, titleSchema } from './code-fields.js';

/** `rejected` means the same as `refuted`. */
export const HYPOTHESIS_STATUSES = [
  'investigating',
  'confirmed',
  'refuted',
  'rejected',
  'inconclusive',
] as const;
export const TRAIL_PAGE = 20;

const trails = { ...ofGraph, category: 'trails' } as const;

const statement = z.string().trim().min(1).max(LIMITS.statementLength);
const evidence = z.array(nodeName).max(LIMITS.evidenceNodes).optional();
const finding = { statement, confidence: z.number().min(0).max(1).default(0.5), supporting_nodes: evidence };
const tags = z.array(z.string().trim().min(1).max(LIMITS.nameLength)).max(LIMITS.tags).optional();
const handTo = nameSchema
  .optional()
  .describe("An agent or <project>-agent, whose inbox gets the trail's id.");
const whole = z.boolean().optional().describe('Do not cut a long answer.');

const judged = {
  statement: z.string(),
  confidence: z.number(),
  author: z.string(),
  supporting_nodes: z.array(z.string()),
  downgraded: z
    .object({ because: z.array(z.string()), confidence_was: z.number(), status_was: z.string().optional() })
    .optional()
    .describe('Code that it rested on has changed.'),
};

const trailSummary = z.object({
  trail_id: z.string(),
  label: z.string(),
  agent_id: z.string().describe('Who saved it.'),
  authors: z.array(z.string()).describe('Whose findings it holds.'),
  project: z.string().nullable(),
  tags: z.array(z.string()),
  created_at: z.string(),
  merged_from: z.array(z.string()).optional(),
});

const conflict = z.object({
  node: z.string().nullable().describe('Null if neither names code.'),
  reason: z.enum(['evidence', 'status', 'statement']).describe('What is opposed.'),
  trail_a: z.string(),
  trail_a_hypothesis: z.string(),
  author_a: z.string(),
  trail_b: z.string(),
  trail_b_hypothesis: z.string(),
  author_b: z.string(),
});
export type TrailConflict = z.infer<typeof conflict>;

const opened = trailSummary.extend({
  branch: z.string().nullable().describe('The view that it was checked against.'),
  summary: z.string().optional(),
  hypotheses: z.array(
    z.object({ ...judged, status: z.enum(HYPOTHESIS_STATUSES), contradicting_nodes: z.array(z.string()) }),
  ),
  conclusions: z.array(z.object(judged)),
  open_questions: z.array(z.string()),
  conflicts: z.array(conflict).describe('In a merged trail.'),
  visited_nodes: z.array(z.string()),
  stale_nodes: z.int(),
  stale_node_ids: z.array(z.string()).describe('Changed or gone since they were saved.'),
  hypotheses_downgraded: z.int(),
  truncated: z.boolean().describe('Give whole for the rest.'),
});
export type OpenedTrail = z.infer<typeof opened>;

export const trailSave = defineOperation({
  ...trails,
  name: 'trail_save',
  description:
    'Save an investigation for any agent to resume, and hand it to one. It is shared, also in a session.',
  role: 'agent',
  effect: 'adds',
  listedFrom: 'standard',
  input: {
    label: titleSchema,
    summary: z.string().trim().max(LIMITS.statementLength).optional(),
    hypotheses: z
      .array(
        z.strictObject({
          ...finding,
          status: z.enum(HYPOTHESIS_STATUSES).default('investigating'),
          contradicting_nodes: evidence,
        }),
      )
      .max(LIMITS.findings)
      .optional(),
    conclusions: z
      .array(z.union([statement, z.strictObject(finding)]))
      .max(LIMITS.findings)
      .optional(),
    open_questions: z.array(statement).max(LIMITS.findings).optional(),
    tags,
    visited_nodes: z
      .array(nodeName)
      .max(LIMITS.visitedNodes)
      .optional()
      .describe('Default: those of your open perspectives and recent activations.'),
    hand_to: handTo,
    ...inView,
  },
  output: z.object({
    trail_id: z.string(),
    project: z.string().nullable(),
    branch: z.string().nullable(),
    nodes_captured: z.int(),
    hypotheses_saved: z.int(),
    activation_boosts_saved: z.int().describe("The nodes that will tilt a resuming agent's ranking."),
    handed_to: z.string().optional(),
    doubtful: doubtfulRecipients,
    notice: z.string().optional(),
  }),
});

export const trailResume = defineOperation({
  ...trails,
  name: 'trail_resume',
  description:
    'Take up a trail: get all of it, with what has changed since, and tilt activate towards its code.',
  role: 'agent',
  effect: 'adds',
  listedFrom: 'standard',
  input: { trail_id: idSchema, whole, ...inView },
  output: opened.extend({
    nodes_reactivated: z.int().describe('Its nodes that still exist.'),
    hypotheses_restored: z.int(),
    notice: z.string().optional(),
  }),
});

export const trailRead = defineOperation({
  ...trails,
  name: 'trail_read',
  description: 'Read a trail without taking it up.',
  role: 'reader',
  effect: 'reads',
  input: { trail_id: idSchema, whole, ...inView },
  output: opened,
});

export const trailMerge = defineOperation({
  ...trails,
  name: 'trail_merge',
  description: 'Join trails into a new one, and show where they meet and where they disagree.',
  role: 'agent',
  effect: 'adds',
  input: {
    trail_ids: z.array(idSchema).max(LIMITS.trailsMerged),
    label: titleSchema.optional(),
    hand_to: handTo,
    whole,
  },
  output: z.object({
    merged_trail_id: z.string(),
    label: z.string(),
    authors: z.array(z.string()),
    total_nodes: z.int(),
    shared_nodes: z.int().describe('Nodes that two or more of the trails hold.'),
    shared_node_ids: z.array(z.string()),
    conflicts: z.array(conflict),
    conflict_count: z.int(),
    handed_to: z.string().optional(),
    doubtful: doubtfulRecipients,
    notice: z.string().optional(),
    truncated: z.boolean(),
  }),
});

export const trailList = defineOperation({
  ...trails,
  name: 'trail_list',
  description: "List every agent's trails, newest first.",
  role: 'reader',
  effect: 'reads',
  input: {
    filter_tags: tags.describe('Those with any of these.'),
    filter_agent_id: nameSchema.optional(),
    ...pageArguments(TRAIL_PAGE),
  },
  output: z.object({
    trails: z.array(
      trailSummary.extend({ node_count: z.int(), hypothesis_count: z.int(), open_question_count: z.int() }),
    ),
    total: z.int(),
    ...pageResult,
  }),
});

export const trailRemove = defineOperation({
  ...trails,
  name: 'trail_remove',
  description:
    "Delete a trail and its hand-over message for good: your own, or with the role reviewer anyone's. Merges of it stay.",
  role: 'agent',
  effect: 'changes',
  input: { trail_id: idSchema },
  output: z.object({ trail_id: z.string(), removed: z.literal(true) }),
});
