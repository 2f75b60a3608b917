import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { embeddingsStatus, serviceStatus } from './access.js';

const memory = { category: 'memory', service: 'memory' } as const;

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

const entryId = z.string().trim().min(1).max(64);
const label = z.string().trim().min(1).max(LIMITS.nameLength);
const tags = z.array(label).max(LIMITS.tags);
const namespace = z
  .string()
  .trim()
  .max(2 * LIMITS.nameLength, { abort: true })
  .normalize()
  .describe('shared, or your private agent-runtime:<agent>.');

const entryText = {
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
    .describe('Code it is about: project:path or project:path#Symbol.'),
};

const newEntry = {
  ...entryText,
  namespace: namespace.optional(),
  new: z.boolean().optional().describe('Record it even if the same entry exists.'),
};

const filters = {
  namespace: namespace.optional(),
  project: nameSchema.optional().describe('Only this project.'),
  kind: z.enum(KINDS).optional(),
  tags: tags.optional().describe('Entries that have all of these.'),
  engine: label.optional(),
  genre: label.optional(),
  platform: label.optional(),
};

export type EntryFilters = z.infer<z.ZodObject<typeof filters>>;

const summary = {
  id: z.string(),
  title: z.string(),
  kind: z.enum(KINDS),
  namespace: z.string(),
  project: z.string().nullable(),
  author: z.string(),
  updated_at: z.string(),
  stale: z.boolean(),
};

export const memAdd = defineOperation({
  ...memory,
  name: 'mem_add',
  description:
    'Record something that will save another agent time: a fix, a trap, a decision, how a system works. Text that holds a secret is refused.',
  role: 'agent',
  effect: 'adds',
  listedFrom: 'core',
  input: newEntry,
  output: z.object({
    id: z.string(),
    namespace: z.string(),
    version: z.int(),
    created: z.boolean().describe('False when this very entry existed already.'),
  }),
});

export const memBatchAdd = defineOperation({
  ...memory,
  name: 'mem_batch_add',
  description: 'Record many entries at once: all of them or, if one is refused, none.',
  role: 'agent',
  effect: 'adds',
  listedFrom: 'standard',
  deadlineMs: 30_000,
  input: {
    entries: z
      .array(z.strictObject({ ...newEntry, project: nameSchema.optional() }))
      .min(1)
      .max(LIMITS.batchEntries),
    namespace: namespace.optional().describe('For the entries that name none.'),
  },
  output: z.object({
    ids: z.array(z.string()).describe('In the order given.'),
    created: z.int().describe('How many of them are new.'),
  }),
});

export const SEARCH_PAGE = 10;

export const memSearch = defineOperation({
  ...memory,
  name: 'mem_search',
  description:
    'Search what the fleet has recorded, by meaning and by exact words, names, paths or error text. Covers shared memory and your own.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'core',
  input: {
    query: z.string().trim().min(1).max(LIMITS.queryLength),
    ...filters,
    match: z.enum(['both', 'words', 'meaning']).optional().describe('Default both.'),
    ...pageArguments(SEARCH_PAGE),
  },
  output: z.object({
    results: z.array(
      z.object({
        ...summary,
        snippet: z.string(),
        score: z.number(),
        matched: z.enum(['words', 'meaning', 'both']),
      }),
    ),
    mode: z.enum(['hybrid', 'keyword', 'semantic']).describe('Semantic only when match is meaning.'),
    notice: z.string().optional().describe('Why search by meaning was absent or incomplete.'),
    ...pageResult,
  }),
});

export const memRead = defineOperation({
  ...memory,
  name: 'mem_read',
  description: 'Read an entry. A long one comes in parts: go on from next_offset.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'core',
  input: {
    id: entryId,
    version: z.int().min(1).optional().describe('An earlier version.'),
    offset: z.int().min(0).optional(),
    whole: z.boolean().optional().describe('All of it, however long.'),
  },
  output: z.object({
    ...summary,
    content: z.string(),
    version: z.int(),
    latest_version: z.int(),
    updated_by: z.string(),
    created_at: z.string(),
    tags: z.array(z.string()),
    refs: z.array(z.object({ ref: z.string(), state: z.enum(['unchecked']) })),
    truncated: z.boolean(),
    next_offset: z.int().nullable(),
  }),
});

export const memUpdate = defineOperation({
  ...memory,
  name: 'mem_update',
  description:
    "Replace an entry's content. Earlier versions stay readable. A title, tags or refs given earlier as arguments stay unless given again.",
  role: 'agent',
  effect: 'changes',
  listedFrom: 'standard',
  input: {
    id: entryId,
    ...entryText,
    expected_version: z
      .int()
      .min(1)
      .optional()
      .describe('Refuse if the entry has moved on from this version.'),
  },
  output: z.object({ id: z.string(), version: z.int() }),
});

export const LIST_PAGE = 20;

export const memList = defineOperation({
  ...memory,
  name: 'mem_list',
  description: 'List entries, newest first.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: { ...filters, ...pageArguments(LIST_PAGE) },
  output: z.object({
    entries: z.array(z.object({ ...summary, version: z.int(), tags: z.array(z.string()) })),
    total: z.int(),
    ...pageResult,
  }),
});

const counts = z.record(z.string(), z.int());

export const memStats = defineOperation({
  ...memory,
  name: 'mem_stats',
  description: 'Count the entries that the caller can see, by kind, namespace, project and author.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: filters,
  output: z.object({
    entries: z.int(),
    by_kind: counts,
    by_namespace: counts,
    by_project: counts,
    by_author: counts,
    newest: z.array(z.object({ id: z.string(), title: z.string() })),
    truncated: z.boolean().describe('True when a count shows only its 20 largest groups.'),
  }),
});

export const memReindex = defineOperation({
  ...memory,
  name: 'mem_reindex',
  description: "Rebuild this workspace's entries, keyword index and vectors from the event log.",
  role: 'admin',
  effect: 'adds',
  deadlineMs: 600_000,
  input: {},
  output: z.object({ position: z.int().describe('The log position that the rebuild reached.') }),
});

/** Between services only: the memory service's part of `health`. */
export const memoryStatus = defineOperation({
  ...memory,
  name: 'memory_status',
  description: "The memory service's state for one workspace.",
  role: 'reader',
  effect: 'reads',
  deadlineMs: 4_000,
  input: {},
  output: z.object({ service: serviceStatus, embeddings: embeddingsStatus }),
});
