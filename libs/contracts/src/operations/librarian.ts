import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { idSchema, inView } from './code-fields.js';
import { titled } from './entries.js';

export const LIBRARIAN_TASKS = ['review', 'contradictions', 'maintain'] as const;
export const VERDICTS = ['accurate', 'needs_update'] as const;
/** In rising order: a pair that one has judged is judged again only by a later one. */
export const JUDGES = ['rules', 'entailment', 'chat'] as const;
export const JOB_STATES = ['waiting', 'done', 'failed', 'withheld', 'obsolete', 'deferred'] as const;
export const JOB_PAGE = 50;

export type LibrarianTask = (typeof LIBRARIAN_TASKS)[number];
export type JudgeKind = (typeof JUDGES)[number];
export type JobState = (typeof JOB_STATES)[number];

const librarian = { category: 'librarian', service: 'librarian' } as const;

export const librarianRun = defineOperation({
  ...librarian,
  name: 'librarian_run',
  description:
    'Have the librarian review stale entries, look for contradictions, or both with an upkeep report.',
  role: 'agent',
  effect: 'adds',
  input: {
    task: z.enum(LIBRARIAN_TASKS).default('maintain'),
    limit: z
      .int()
      .min(1)
      .optional()
      .describe("Model calls, retries included. The operator's cap holds anyway."),
    force: z.boolean().optional().describe('Judge again what has been judged. It needs the role reviewer.'),
    no_librarian: z.boolean().optional().describe('Ask no model.'),
    ...inView,
  },
  output: z.object({ run_id: z.string(), notice: z.string().optional() }),
});

const some = <Item extends z.ZodType>(item: Item) =>
  z.object({ count: z.int(), items: z.array(item).describe('The first few.') });

const report = z.object({
  stale: z.int().optional(),
  accurate: some(titled).optional(),
  needs_update: some(titled).optional(),
  candidate_pairs: z.int().optional().describe('Closely related entries, judged by now or not.'),
  contradictions: some(z.array(titled)).optional().describe('Found by this run or before.'),
  near_duplicates: some(z.array(titled)).optional(),
  broken_links: some(titled.extend({ to: z.string() })).optional(),
  orphans: some(titled).optional().describe('In the graph of reasoning.'),
  embedding_backlog: z.int().optional().describe('Entries.'),
});
export type UpkeepReport = z.infer<typeof report>;

export const librarianStatus = defineOperation({
  ...librarian,
  name: 'librarian_status',
  description: "Show a run's progress and report, as far as they concern entries that you can see.",
  role: 'reader',
  effect: 'reads',
  waitsMs: ({ check_model }) => (check_model ? 10_000 : 0),
  input: {
    run_id: idSchema.optional().describe('Default: the latest.'),
    check_model: z
      .boolean()
      .optional()
      .describe('See whether the chat server answers, and has the models. For reviewers.'),
  },
  output: z.object({
    run_id: z.string().nullable().describe('Null before the first run.'),
    state: z.enum(['queued', 'running', 'done', 'failed']).nullable(),
    task: z.enum(LIBRARIAN_TASKS).optional(),
    requested_by: z.string().optional(),
    requested_at: z.string().optional(),
    progress: z
      .object({
        total: z.int(),
        ...(Object.fromEntries(JOB_STATES.map((state) => [state, z.int()])) as Record<JobState, z.ZodInt>),
      })
      .describe(
        'Jobs. Obsolete: its entry changed. Withheld: it may hold a secret. Deferred: over the limit.',
      ),
    model_calls: z.int(),
    report,
    error: z.string().optional().describe('Why the run failed, or its latest job that did.'),
    notice: z.string().optional(),
    model: z.string().nullable().describe('The chat model, if there is one.'),
    model_error: z.string().optional().describe('What check_model found wrong.'),
    next_run_at: z.string().nullable(),
  }),
});

export const jobList = defineOperation({
  ...librarian,
  name: 'job_list',
  description: "List the librarian's jobs, newest first, with why each failed.",
  role: 'reader',
  effect: 'reads',
  input: {
    run_id: idSchema.optional().describe('Default: the latest job for each entry or pair.'),
    state: z.enum(JOB_STATES).default('failed'),
    ...pageArguments(JOB_PAGE),
  },
  output: z.object({
    jobs: z.array(
      z.object({
        job_id: z.string(),
        run_id: z.string(),
        kind: z.enum(['plan', 'review', 'pair']),
        entries: z.array(z.string()),
        state: z.enum(JOB_STATES),
        attempts: z.int(),
        error: z.string().optional(),
        updated_at: z.string(),
      }),
    ),
    ...pageResult,
  }),
});

export const jobRetry = defineOperation({
  ...librarian,
  name: 'job_retry',
  description: 'Try failed jobs again.',
  role: 'reviewer',
  effect: 'changes',
  input: {
    job_id: idSchema.optional(),
    run_id: idSchema.optional().describe("All of this run's. With neither: all that job_list shows."),
  },
  output: z.object({ retried: z.int(), run_id: z.string().nullable() }),
});

export const contradictionList = defineOperation({
  ...librarian,
  name: 'contradiction_list',
  description: 'List the pairs of entries that may contradict each other, newest first.',
  service: 'memory',
  role: 'reader',
  effect: 'reads',
  input: pageArguments(JOB_PAGE),
  output: z.object({
    contradictions: z.array(z.object({ entries: z.array(titled), judge: z.string(), at: z.string() })),
    total: z.int(),
    ...pageResult,
  }),
});

export const contradictionDismiss = defineOperation({
  ...librarian,
  name: 'contradiction_dismiss',
  description: 'Say that two entries do not contradict each other. It holds until one of them changes.',
  service: 'memory',
  role: 'reviewer',
  effect: 'changes',
  input: { id: idSchema, other_id: idSchema, reason: z.string().trim().max(LIMITS.reasonLength).optional() },
  output: z.object({ dismissed: z.boolean().describe('False if it was dismissed already.') }),
});
