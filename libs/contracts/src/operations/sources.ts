import { z } from 'zod';
import {
  branchOrEmptySchema,
  branchSchema,
  commitSchema,
  fileWarning,
  hashSchema,
  nameFilterSchema,
  pathSchema,
  skippedFile,
} from '../code.js';
import { gitMark } from '../events/sources.js';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import { serviceStatus } from './health.js';
import { lockTouch } from './locks.js';

const sources = { category: 'projects', service: 'ingest' } as const;
const LONG_MS = 600_000;

const sentFiles = z.array(z.strictObject({ path: pathSchema, content: z.string() })).max(LIMITS.filesSent);
const removed = z
  .array(pathSchema)
  .max(LIMITS.viewFiles)
  .optional()
  .describe('Files or folders that are gone.');

export const NOTED_FILES = 50;

const fileNotes = {
  skipped: z
    .array(skippedFile)
    .describe(`Files whose text is not stored: the first ${NOTED_FILES}, secrets first.`),
  skipped_total: z.int(),
  warnings: z
    .array(fileWarning)
    .describe(
      `Files that are in it, but had a secret blanked or were not fully read: the first ${NOTED_FILES}.`,
    ),
};

const ingested = z.object({
  project: z.string(),
  branch: z.string().describe('The view that was updated.'),
  tree: z.string().describe('Names the state that the view is now in.'),
  files: z.int().describe('In the view.'),
  files_changed: z.int().describe('Added, edited or removed.'),
  files_parsed: z.int().describe('Contents that the project had not seen.'),
  node_count: z.int().nullable().describe('Null if the graph service did not answer.'),
  edge_count: z.int().nullable(),
  ...fileNotes,
  left_branch: z.string().optional().describe("The branch that the checkout's view was on before."),
  locks_touched: z.array(z.string()).describe("The ids of other agents' locks whose region this changed."),
  lock_details: z.array(lockTouch).optional().describe('Who holds the first of them, and what was touched.'),
  notice: z.string().optional(),
});

export type Ingested = z.infer<typeof ingested>;

export const ingest = defineOperation({
  ...sources,
  name: 'ingest',
  description:
    "Update a project's code graph from a folder as it stands, or from files. Creates the project if it is new.",
  role: 'agent',
  effect: 'changes',
  listedFrom: 'standard',
  deadlineMs: LONG_MS,
  screensItself: ['files'],
  input: {
    path: z
      .string()
      .min(1)
      .max(4_096)
      .optional()
      .describe('A checkout, or a folder of one: only that folder changes.'),
    files: sentFiles
      .optional()
      .describe('Added or edited files, in place of path. A new branch starts from the default one.'),
    removed,
    incremental: z.boolean().default(true).describe('With files, false means that they are the whole view.'),
    branch: branchSchema.optional().describe("Default: the checkout's, else the project's default."),
  },
  output: ingested,
});

export const ingestPlan = defineOperation({
  ...sources,
  name: 'ingest_plan',
  description: 'First step of a push: learn which contents the project lacks.',
  role: 'agent',
  effect: 'reads',
  deadlineMs: 60_000,
  input: {
    hashes: z.array(hashSchema).max(LIMITS.hashesAsked),
    view: z.string().max(1_000).optional().describe('Also ask what state this view is in.'),
  },
  output: z.object({
    missing: z.array(z.string()),
    default_branch: z.string().nullable(),
    default_commit: z.string().nullable().describe('What the default branch was last ingested at.'),
    tree: z.string().optional().describe('The state of the view, if there is one of that name.'),
    follows_git: z
      .boolean()
      .optional()
      .describe("True if only git's commits, and no checkout's files, may change the default branch."),
  }),
});

export const ingestUpload = defineOperation({
  ...sources,
  name: 'ingest_upload',
  description: 'Second step of a push: store and parse contents. No view changes.',
  role: 'agent',
  effect: 'adds',
  deadlineMs: 120_000,
  screensItself: ['files', 'name_filters'],
  input: {
    files: sentFiles.max(LIMITS.filesUploaded).describe('One whose secrets are not blanked yet is skipped.'),
    name_filters: z
      .array(nameFilterSchema)
      .max(LIMITS.filesUploaded)
      .optional()
      .describe('Of the words in files that cannot be stored.'),
  },
  output: z.object({ files_parsed: z.int(), skipped: z.array(skippedFile), warnings: z.array(fileWarning) }),
});

const differences = z.strictObject({
  listing: z
    .array(z.string())
    .max(LIMITS.viewFiles)
    .describe('The files that it holds with another content, or alone.'),
  lacks: z.array(pathSchema).max(LIMITS.viewFiles),
});

const fromGit = z.strictObject({
  source: gitMark.shape.source,
  after_branch: branchSchema.optional().describe('The default branch that view_survey gave, if any.'),
  after_commit: commitSchema.optional().describe('Its commit. If either has changed, this is a conflict.'),
  seen_at: z
    .number()
    .nonnegative()
    .optional()
    .describe('When the clone saw this commit there. Default: now.'),
  named_at: z.number().nonnegative().optional().describe('When git said that it is the default branch.'),
  is_rewrite: z.boolean().optional().describe('It does not descend from after_commit.'),
});

export type FromGit = z.infer<typeof fromGit>;

export const ingestCommit = defineOperation({
  ...sources,
  name: 'ingest_commit',
  description: 'Last step of a push: change a view, all at once, to hold stored contents.',
  role: 'agent',
  effect: 'changes',
  deadlineMs: LONG_MS,
  screensItself: ['listing', 'unread', 'removed', 'since_base', 'since_commit'],
  input: {
    branch: branchSchema.optional(),
    checkout: branchSchema.optional().describe('Names the checkout that pushes.'),
    own_view: z.boolean().default(false).describe("Update the checkout's view, and not the branch."),
    listing: z
      .array(z.string())
      .max(LIMITS.viewFiles)
      .describe('For each file, `<hash> <seconds since 1970, or 0> <path>`.'),
    unread: z
      .array(z.string())
      .max(LIMITS.viewFiles)
      .optional()
      .describe("For each file that is left out, `<reason> <its name filter's hash, none or any> <path>`."),
    under: pathSchema.optional().describe('The listing is all of this folder. Default: all of the view.'),
    after_tree: hashSchema
      .optional()
      .describe('The listing holds only what changed since the view was in this state.'),
    removed,
    commit: commitSchema.optional(),
    base_commit: commitSchema.optional().describe('Where it left the default branch.'),
    since_base: differences.optional().describe('How base_commit differs from the files that are pushed.'),
    since_commit: differences.optional().describe('The same for commit.'),
    ancestry: z
      .array(commitSchema)
      .max(LIMITS.ancestry)
      .optional()
      .describe('commit and the latest before it.'),
    own_commits: z
      .int()
      .min(0)
      .max(LIMITS.ancestry)
      .optional()
      .describe('How many of those, from the first on, were made in the checkout.'),
    from_git: fromGit.optional().describe('The listing is exactly commit, and branch is the default branch.'),
    held: z
      .enum(['checked_out', 'left'])
      .optional()
      .describe('The checkout is on this branch, or has switched away from it.'),
  },
  output: ingested,
});

const project = z.object({
  name: z.string(),
  default_branch: z.string().nullable(),
  git_url: z.string().nullable(),
  contact: z.string().nullable(),
});

export const projectAdd = defineOperation({
  ...sources,
  name: 'project_add',
  description: 'Register a project, or change its settings. A git_url, and any change, needs the role admin.',
  role: 'agent',
  effect: 'changes',
  input: {
    name: nameSchema,
    git_url: z
      .string()
      .trim()
      .max(1_000)
      .optional()
      .describe('Its branches are then pulled on a schedule. Empty to stop.'),
    default_branch: branchOrEmptySchema
      .optional()
      .describe("Default: git's, or else the first that is ingested. Empty to let git say again."),
    contact: z.string().trim().max(LIMITS.titleLength).optional(),
  },
  output: project.extend({ created: z.boolean() }),
});

export const PROJECT_PAGE = 50;

export const projectList = defineOperation({
  ...sources,
  name: 'project_list',
  description: 'List the projects that the key reaches.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: pageArguments(PROJECT_PAGE),
  output: z.object({
    projects: z.array(
      project.extend({
        views: z.int(),
        last_pull: z.object({ at: z.string(), error: z.string().nullable() }).nullable(),
      }),
    ),
    ...pageResult,
  }),
});

export const projectPull = defineOperation({
  ...sources,
  name: 'project_pull',
  description:
    "Pull a project's git_url now, without waiting for the schedule. project_list shows how it went.",
  role: 'agent',
  effect: 'changes',
  input: {},
  output: z.object({ project: z.string(), queued: z.literal(true) }),
});

export const viewList = defineOperation({
  ...sources,
  name: 'view_list',
  description: "List a project's views, its branches and checkouts, last changed first.",
  role: 'reader',
  effect: 'reads',
  input: pageArguments(PROJECT_PAGE),
  output: z.object({
    project: z.string(),
    views: z.array(
      z.object({
        branch: z.string().describe("The view's name."),
        kind: z.enum(['branch', 'checkout']),
        files: z.int(),
        commit: z.string().nullable(),
        base_commit: z.string().nullable(),
        updated_at: z.string(),
        updated_by: z.string(),
      }),
    ),
    ...pageResult,
  }),
});

/** Between services only: the ingest service's part of `health`. */
export const ingestStatus = defineOperation({
  ...sources,
  name: 'ingest_status',
  description: "The ingest service's state for one workspace.",
  role: 'reader',
  effect: 'reads',
  deadlineMs: 4_000,
  input: {},
  output: z.object({ service: serviceStatus }),
});
