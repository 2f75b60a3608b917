import { z } from 'zod';
import { branchSchema } from '../code.js';
import { MOMENT_RULE, momentOf } from '../durations.js';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';

export const memoryTraits = { category: 'memory', service: 'memory' } as const;

export const KINDS = [
  'note',
  'system',
  'workflow',
  'fix',
  'gotcha',
  'decision',
  'runbook',
  'overview',
] as const;
export type Kind = (typeof KINDS)[number];

export const ENTRY_STATES = ['active', 'retired', 'superseded', 'removed', 'erased'] as const;
export type EntryState = (typeof ENTRY_STATES)[number];

export const PROPOSAL_STATES = ['open', 'accepted', 'rejected', 'erased'] as const;
export type ProposalState = (typeof PROPOSAL_STATES)[number];

const REF_STATES = ['fresh', 'changed', 'moved', 'missing', 'unchecked'] as const;

export const ENTRY_PAGE = 20;

export const entryId = z.string().trim().min(1).max(64);
export const labelSchema = z.string().trim().min(1).max(LIMITS.nameLength);
export const reasonSchema = z.string().trim().min(1).max(LIMITS.reasonLength);
export const momentSchema = z
  .string()
  .trim()
  .max(64)
  .refine((text) => momentOf(text) !== undefined, MOMENT_RULE);

export const namespaceSchema = z
  .string()
  .trim()
  .max(2 * LIMITS.nameLength, { abort: true })
  .normalize()
  .describe('shared, or your private agent-runtime:<agent>.');

/** The view that refs are compared with. */
export const againstView = { branch: branchSchema.optional() };

export const ifUnchanged = {
  expected_version: z.int().min(1).optional().describe('Refuse if the entry has moved on from this version.'),
};

/** For a change that rests on the caller's having compared the entry with its code. */
export const ifAsSeen = {
  ...ifUnchanged,
  expected_code: z
    .string()
    .trim()
    .min(1)
    .max(64)
    .optional()
    .describe('Refuse if its code has moved on from this code, as mem_read or mem_stale gave it.'),
  ...againstView,
};

export const seenCode = z.string().describe('Stands for the code of its refs now. Pass it as expected_code.');

const tags = z.array(labelSchema).max(LIMITS.tags);

export const entryArguments = {
  content: z
    .string()
    .max(LIMITS.contentLength)
    .refine((content) => content.trim() !== '', 'must not be empty')
    .describe('Plain text, or Markdown with frontmatter (title, kind, project, tags, refs).'),
  title: z.string().trim().max(LIMITS.titleLength).optional(),
  tags: tags.optional(),
  refs: z
    .array(z.string().trim().max(LIMITS.refLength))
    .max(LIMITS.refs)
    .optional()
    .describe('Code it relies on: path, path#Symbol or project:path.'),
};

export const entryFilters = {
  namespace: namespaceSchema.optional(),
  project: nameSchema.optional().describe('Only this project.'),
  kind: z.enum(KINDS).optional(),
  tags: tags.optional().describe('Entries that have all of these.'),
  engine: labelSchema.optional(),
  genre: labelSchema.optional(),
  platform: labelSchema.optional(),
  all: z.boolean().optional().describe('Retired entries too.'),
};

export type EntryFilters = z.infer<z.ZodObject<typeof entryFilters>>;

export const titled = z.object({ id: z.string(), title: z.string() });

export const entrySummary = z.object({
  id: z.string(),
  title: z.string(),
  kind: z.enum(KINDS),
  namespace: z.string(),
  project: z.string().nullable(),
  author: z.string(),
  version: z.int(),
  updated_at: z.string(),
  stale: z.boolean(),
  code: seenCode.optional(),
  state: z.enum(ENTRY_STATES),
  verified: z.boolean(),
  source: z.string().optional().describe('The label of what it was imported from.'),
});
export type EntrySummary = z.infer<typeof entrySummary>;

export const refReport = z.object({
  ref: z.string(),
  state: z.enum(REF_STATES),
  branch: z.string().optional().describe('The view that it was compared with.'),
  moved_to: z.string().optional().describe('Its path now.'),
  diff: z.string().optional().describe('From when the entry was last right.'),
  notice: z.string().optional(),
});
export type RefReport = z.infer<typeof refReport>;

export const entryLink = z.object({
  id: z.string(),
  title: z.string(),
  relation: z.enum(['related', 'related_from', 'supersedes', 'superseded_by', 'shared_from', 'shared_as']),
});
export type EntryLink = z.infer<typeof entryLink>;

/** Where a write went. A repeated call tells how the entry stands now. */
export const receipt = z.object({
  namespace: z.string(),
  project: z.string().nullable().describe('Null for the whole workspace.'),
  state: z.enum(ENTRY_STATES),
  proposal_state: z.enum(PROPOSAL_STATES).optional(),
  notice: z.string().optional(),
});
export type Receipt = z.infer<typeof receipt>;

const revision = z.object({
  id: z.string(),
  version: z.int(),
  proposal_id: z.string().optional().describe('For a reviewed runbook, which changes once it is accepted.'),
});
export type Revised = z.infer<typeof revision>;

export const revised = z.object({ ...revision.shape, ...receipt.shape });

/** For a write that is never a proposal. */
export const directReceipt = receipt.omit({ proposal_state: true });

/** The code that a ref stood for at a moment when its entry was right. */
export const anchorSchema = z.object({
  ref: z.string().max(LIMITS.refLength),
  /** Not the ref's own, once a move has been acknowledged. */
  path: z.string().max(LIMITS.pathLength),
  hash: z.string().max(64),
  symbol: z.string().max(LIMITS.refLength).optional(),
  /** The symbol's fingerprint, after the version of the parser that took it. */
  print: z.string().max(64).optional(),
  view: z.string().max(2 * LIMITS.branchLength),
  tree: z.string().max(64).optional(),
  /** Views in which the entry has since been rewritten for other code. */
  outdated_in: z
    .array(z.string().max(2 * LIMITS.branchLength))
    .max(LIMITS.anchors)
    .optional(),
});
export type Anchor = z.infer<typeof anchorSchema>;

export const entrySource = z.object({
  label: z.string().trim().min(1).max(LIMITS.titleLength),
  path: z.string().max(LIMITS.pathLength),
});
