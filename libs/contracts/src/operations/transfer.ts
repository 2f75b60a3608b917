import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import {
  againstView,
  anchorSchema,
  ENTRY_PAGE,
  ENTRY_STATES,
  entryArguments,
  entryId,
  entrySource,
  memoryTraits,
  namespaceSchema,
  reasonSchema,
} from './entries.js';

const transfer = { ...memoryTraits, category: 'transfer', deadlineMs: 60_000 } as const;
const sourceKey = z
  .string()
  .min(1)
  .max(2 * LIMITS.pathLength);
const time = z.iso.datetime();

const retirement = z.object({
  why: reasonSchema.optional(),
  by: sourceKey.optional().describe('What replaces it.'),
});

/** All of an entry but its content. */
export const entryRecord = z.object({
  id: z.string().regex(/^ent_[0-9a-f]{16,32}$/, 'must be the id of an entry'),
  version: z.int().min(1).max(1e9),
  namespace: namespaceSchema,
  project: nameSchema.optional(),
  author: nameSchema,
  created_at: time,
  updated_by: nameSchema,
  updated_at: time,
  title: entryArguments.title,
  tags: entryArguments.tags,
  refs: entryArguments.refs,
  retired: retirement.optional(),
  source: z.object({ ...entrySource.shape, hash: z.string().max(64) }).optional(),
  shared_from: entryId.optional(),
  copies: z.array(entryId).max(LIMITS.links).optional(),
  anchors: z
    .array(anchorSchema.omit({ tree: true }))
    .max(LIMITS.refs * LIMITS.anchors)
    .optional(),
  checksum: z.string().max(64),
});
export type EntryRecord = z.infer<typeof entryRecord>;

export const importedEntry = z.strictObject({
  key: sourceKey.describe(
    'Names it within its namespace and project, so that a second import finds it again.',
  ),
  ...entryArguments,
  project: nameSchema.optional(),
  source: entrySource.optional(),
  personal: z.boolean().optional().describe('It stays private unless namespace is given.'),
  is_instructions: z
    .boolean()
    .optional()
    .describe(
      'It is shared or private by whether git tracks it, so an earlier import may have put it elsewhere.',
    ),
  links: z
    .record(z.string(), sourceKey)
    .optional()
    .describe('The key of each entry that its frontmatter links to.'),
  retired: retirement.optional(),
  record: entryRecord.optional().describe('From mem_export.'),
});
export type ImportedEntry = z.infer<typeof importedEntry>;

export const importOutcome = z.object({
  key: z.string(),
  outcome: z.enum(['created', 'updated', 'unchanged', 'proposed', 'skipped', 'refused']),
  id: z.string().optional(),
  namespace: z.string().optional(),
  project: z.string().nullable().optional(),
  state: z.enum(ENTRY_STATES).optional().describe('Of the entry now, if it exists.'),
  notes: z.array(z.string()).describe('Why it was skipped or refused, or what to check.'),
});
export type ImportOutcome = z.infer<typeof importOutcome>;

export const memImport = defineOperation({
  ...transfer,
  name: 'mem_import',
  description:
    'Take entries from another store, each on its own, and repeatably. `mind import` reads the files and calls this.',
  role: 'agent',
  effect: 'changes',
  screensItself: ['entries'],
  input: {
    entries: z.array(importedEntry).max(LIMITS.importedEntries),
    namespace: namespaceSchema.optional(),
    dry_run: z.boolean().optional().describe('Say what would happen, and store nothing.'),
    ...againstView,
  },
  output: z.object({ results: z.array(importOutcome), notice: z.string().optional() }),
});

export const memExport = defineOperation({
  ...transfer,
  name: 'mem_export',
  description:
    'Give entries whole, oldest first, as mem_import takes them back. `mind export` writes them to a folder.',
  role: 'reader',
  effect: 'reads',
  input: {
    namespace: namespaceSchema.optional().describe('Default: shared.'),
    project: nameSchema.optional().describe('Only this project.'),
    ...pageArguments(ENTRY_PAGE),
  },
  output: z.object({
    entries: z.array(z.object({ title: z.string(), content: z.string(), record: entryRecord })),
    gone: z.array(z.string()).describe('The ids of removed and erased entries.'),
    ...pageResult,
  }),
});
