import { z } from 'zod';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import {
  againstView,
  ENTRY_PAGE,
  entryFilters,
  entryId,
  entryLink,
  entrySummary,
  KINDS,
  labelSchema,
  memoryTraits,
  momentSchema,
  refReport,
  seenCode,
  titled,
} from './entries.js';
import { VERDICTS } from './librarian.js';

const report = { ...memoryTraits, role: 'reader', effect: 'reads', deadlineMs: 30_000 } as const;
const page = { ...againstView, ...pageArguments(ENTRY_PAGE) };

export const memStale = defineOperation({
  ...report,
  name: 'mem_stale',
  description:
    "List a project's entries whose code has changed. Check each, then call mem_update or mem_ack with its version and code as expected_version and expected_code.",
  listedFrom: 'standard',
  input: { all: z.boolean().optional().describe('Of every project.'), ...page },
  output: z.object({
    entries: z.array(
      z.object({
        ...entrySummary.shape,
        refs: z.array(refReport),

        verdict: z.enum(VERDICTS).optional(),
      }),
    ),
    total: z.int(),
    notice: z.string().optional(),
    ...pageResult,
  }),
});

export const RELATED_PAGE = 5;

export const memRelated = defineOperation({
  ...report,
  name: 'mem_related',
  description: 'List the entries that are most like one entry, and those that are linked to it.',
  input: { id: entryId, ...againstView, ...pageArguments(RELATED_PAGE) },
  output: z.object({
    results: z.array(z.object({ ...entrySummary.shape, score: z.number() })),
    links: z.array(entryLink),
    mode: z.enum(['hybrid', 'keyword']),
    ...pageResult,
  }),
});

export const memDigest = defineOperation({
  ...report,
  name: 'mem_digest',
  description: 'List what was recorded or updated lately, newest first.',
  input: {
    since: momentSchema.default('24h').describe('A duration such as 3d, or a date.'),
    ...entryFilters,
    ...page,
  },
  output: z.object({
    since: z.string(),
    entries: z.array(
      z.object({ ...entrySummary.shape, change: z.enum(['recorded', 'updated']), by: z.string() }),
    ),
    total: z.int(),
    ...pageResult,
  }),
});

export const memCheck = defineOperation({
  ...report,
  name: 'mem_check',
  description: 'Validate every entry, and list broken links and stale refs.',
  deadlineMs: 120_000,
  input: page,
  output: z.object({
    checked: z.int(),
    entries: z.array(
      z.object({
        ...titled.shape,
        version: z.int(),
        problems: z.array(z.string()),
        refs: z.array(refReport),
        code: seenCode.optional(),
      }),
    ),
    total: z.int().describe('Entries with something to put right.'),
    ...pageResult,
  }),
});

export const memTemplate = defineOperation({
  ...report,
  name: 'mem_template',
  description: 'Give the skeleton of an entry of a kind.',
  input: { kind: z.enum(KINDS) },
  output: z.object({ kind: z.enum(KINDS), content: z.string() }),
});

export const memKinds = defineOperation({
  ...report,
  name: 'mem_kinds',
  description: 'List the kinds of entry, what each is for and the sections that it needs.',
  input: {},
  output: z.object({
    kinds: z.array(z.object({ kind: z.enum(KINDS), description: z.string(), sections: z.array(z.string()) })),
  }),
});

export const memUses = defineOperation({
  ...report,
  name: 'mem_uses',
  description: 'List the projects and entries that use a technology.',
  input: { tech: labelSchema, ...page },
  output: z.object({
    projects: z.array(z.object({ name: z.string(), entries: z.int() })).describe('The 50 with most entries.'),
    entries: z.array(
      z.object({
        ...entrySummary.shape,
        declared: z.boolean().describe('In engine, platform or tags, and not only in the text.'),
      }),
    ),
    total: z.int(),
    ...pageResult,
  }),
});

export const memWho = defineOperation({
  ...report,
  name: 'mem_who',
  description: 'Show where a project lives, its stack, its entries and how to reach its agent.',
  input: { project: nameSchema.optional().describe("Default: the caller's."), ...againstView },
  output: z.object({
    project: z.string(),
    git_url: z.string().nullable(),
    default_branch: z.string().nullable(),
    contact: z.string().nullable(),
    writers: z.array(z.object({ agent: z.string(), entries: z.int() })).describe('The most active.'),
    stack: z.array(z.string()).describe("From its entries' engine."),
    overview: titled.nullable(),
    entries: z.int(),
    stale: z.int(),
    by_kind: z.record(z.string(), z.int()),
    newest: z.array(titled),
  }),
});

/** Between services only. */
export const entriesTurnedStale = defineOperation({
  ...report,
  name: 'entries_turned_stale',
  description: 'The entries that are stale in a view because of a file that differs from an earlier tree.',
  input: { ...againstView, since_tree: z.string(), limit: z.int() },
  output: z.object({ entries: z.array(titled) }),
});
