import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { embeddingsStatus, serviceStatus } from './health.js';
import {
  againstView,
  directReceipt,
  ENTRY_PAGE,
  entryArguments,
  entryFilters,
  entryId,
  entryLink,
  entrySummary,
  ifAsSeen,
  memoryTraits as memory,
  momentSchema,
  namespaceSchema,
  refReport,
  revised,
  seenCode,
  titled,
} from './entries.js';
import { VERDICTS } from './librarian.js';

const newEntry = {
  ...entryArguments,
  namespace: namespaceSchema.optional(),
  new: z.boolean().optional().describe('Record it even if one like it exists.'),
};

export const memAdd = defineOperation({
  ...memory,
  name: 'mem_add',
  description:
    'Record something that will save another agent time: a fix, a trap, a decision, how a system works. Text that holds a secret is refused.',
  role: 'agent',
  effect: 'adds',
  listedFrom: 'core',
  deadlineMs: 20_000,
  input: { ...newEntry, ...againstView },
  output: z.object({
    id: z.string(),
    version: z.int(),
    created: z.boolean().describe('False when this very note existed already.'),
    ...directReceipt.shape,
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
    namespace: namespaceSchema.optional().describe('For the entries that name none.'),
    ...againstView,
  },
  output: z.object({
    ids: z.array(z.string()).describe('In the order given.'),
    created: z.int().describe('How many of them are new.'),
    namespace: z.string().optional().describe('Unless they are in several.'),
    places: z
      .array(z.object({ ...directReceipt.omit({ notice: true }).shape, count: z.int() }))
      .describe('Where they are.'),
    notice: z.string().optional(),
  }),
});

export const SEARCH_PAGE = 10;

export const searchResult = z.object({
  results: z.array(
    z.object({
      ...entrySummary.shape,
      snippet: z.string(),
      score: z.number(),
      matched: z.enum(['words', 'meaning', 'both']),
      weak: z.literal(true).optional().describe('It shares no word with the query, and little meaning.'),
    }),
  ),
  mode: z.enum(['hybrid', 'keyword', 'semantic']).describe('Semantic only when match is meaning.'),
  deep: z.boolean().optional().describe('Whether a deep search was one. If not, notice says why.'),
  notice: z.string().optional().describe('Why search by meaning was absent or incomplete.'),
  ...pageResult,
});

export const memSearch = defineOperation({
  ...memory,
  name: 'mem_search',
  description:
    'Search shared memory and your own, by meaning and by exact words, names, paths or error text. A stale result cites code that has changed since.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'core',
  // For two questions to the quick model.
  waitsMs: ({ deep }) => (deep ? 40_000 : 0),
  input: {
    query: z.string().trim().min(1).max(LIMITS.queryLength),
    ...entryFilters,
    as_of: momentSchema.optional().describe('As the memory stood on a date.'),
    match: z.enum(['both', 'words', 'meaning']).optional().describe('Default both.'),
    deep: z.boolean().optional().describe('Slower: a model helps.'),
    ...againstView,
    ...pageArguments(SEARCH_PAGE),
  },
  output: searchResult,
});

export const memRead = defineOperation({
  ...memory,
  name: 'mem_read',
  description:
    'Read an entry, with its links and the state of its refs. A long one comes in parts: go on from next_offset.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'core',
  input: {
    id: entryId,
    version: z.int().min(1).optional().describe('An earlier version.'),
    offset: z.int().min(0).optional(),
    whole: z.boolean().optional().describe('All of it, however long.'),
    diff: z.boolean().optional().describe('Show how the code of each stale ref changed.'),
    notes: z.boolean().optional().describe("Add the librarian's."),
    ...againstView,
  },
  output: z.object({
    ...entrySummary.shape,
    content: z.string(),
    latest_version: z.int(),
    updated_by: z.string(),
    created_at: z.string(),
    tags: z.array(z.string()),
    owner: z.string().nullable().describe('The project whose agent keeps it accurate.'),
    verified_how: z.string().optional(),
    source_path: z.string().optional(),
    shared_by: z.string().optional().describe("For a copy of an agent's private entry."),
    reason: z.string().optional().describe('Why it was retired or removed.'),
    refs: z.array(refReport),
    code: seenCode,
    links: z.array(entryLink),
    verdict: z
      .object({
        verdict: z.enum(VERDICTS),
        model: z.string(),
        at: z.string(),
        partial: z.literal(true).optional(),
      })
      .optional()
      .describe(
        "A model's opinion of a stale entry, for this version and this code. Partial: it did not see all.",
      ),
    may_contradict: z.array(z.string()),
    model_output: z
      .object({
        warning: z.string(),
        review: z.string().optional(),
        contradictions: z.array(z.object({ id: z.string(), notes: z.string() })),
      })
      .optional()
      .describe('Only with notes.'),
    notice: z.string().optional(),
    truncated: z.boolean(),
    next_offset: z.int().nullable(),
  }),
});

export const memUpdate = defineOperation({
  ...memory,
  name: 'mem_update',
  description:
    "Replace an entry's content, and accept the code that its refs now stand for. Earlier versions stay readable. A title, tags or refs given earlier as arguments stay unless given again.",
  role: 'agent',
  effect: 'changes',
  listedFrom: 'standard',
  input: { id: entryId, ...entryArguments, ...ifAsSeen },
  output: revised,
});

export const memList = defineOperation({
  ...memory,
  name: 'mem_list',
  description: 'List entries, newest first.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: {
    ...entryFilters,
    content: z.boolean().optional().describe("Add each entry's whole content, and when it was created."),
    ...againstView,
    ...pageArguments(ENTRY_PAGE),
  },
  output: z.object({
    entries: z.array(
      z.object({
        ...entrySummary.shape,
        tags: z.array(z.string()),
        content: z.string().optional(),
        created_at: z.string().optional(),
      }),
    ),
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
  deadlineMs: 30_000,
  input: { ...entryFilters, ...againstView },
  output: z.object({
    entries: z.int(),
    stale: z.int(),
    stale_by_project: counts,
    by_kind: counts,
    by_namespace: counts,
    by_project: counts,
    by_author: counts,
    newest: z.array(titled),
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

export const vectorsReindex = defineOperation({
  ...memory,
  name: 'vectors_reindex',
  description:
    "Embed this workspace's entries, code and reasoning again, in the background. health shows the backlog.",
  role: 'admin',
  effect: 'adds',
  input: {},
  output: z.object({ started: z.boolean().describe('False when embeddings are off.') }),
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
