import { z } from 'zod';
import { branchSchema, commitSchema, hashSchema, pathSchema } from '../code.js';
import { gitMark } from '../events/sources.js';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';

const sources = { category: 'projects', service: 'ingest', role: 'agent', deadlineMs: 60_000 } as const;

/** Of one view's changed files, so many are looked for in the default branch's history. */
export const SURVEYED_PATHS = 1_000;
/** In each list of one `view_settle`. */
export const SETTLED_VIEWS = 1_000;

const viewNameSchema = z.string().max(1_000);

const surveyedDefault = z.object({
  tree: z.string(),
  commit: z.string().nullable(),
  is_clean: z.boolean().describe('It holds nothing that was uncommitted.'),
  has_passed: z.boolean().describe('Whether it is known to have been at the commit that was asked about.'),
  updated_at: z.number(),
  git: gitMark.optional().describe('Absent if an ingest or a pull set it.'),
});

const surveyedView = z.object({
  view: z.string(),
  branch: z.string(),
  checkout: z.string().nullable(),
  pulled: z.boolean(),
  sent_by: z.string().optional().describe('The checkout that had this branch checked out.'),
  left: z.boolean().optional().describe('That checkout has switched away from it.'),
  tree: z.string(),
  commit: z.string().nullable(),
  base_commit: z.string().nullable(),
  paths: z.array(z.string()).describe(`The first ${SURVEYED_PATHS} files whose changes have not landed.`),
});

export const viewSurvey = defineOperation({
  ...sources,
  name: 'view_survey',
  description: "What a clone needs to compare a project's views with git. The bridge calls it.",
  effect: 'reads',
  input: { commit: commitSchema.optional().describe('Where the clone has the default branch.') },
  output: z.object({
    now: z.number().describe("The server's clock, in milliseconds since 1970."),
    is_pulled: z.boolean().describe('The project has a git_url, so only pulls move its branches.'),
    default_branch: z.string().nullable(),
    default_chosen: z.boolean().describe('It was named in project_add.'),
    default_view: surveyedDefault.nullable(),
    views: z.array(surveyedView).describe('All but the default branch.'),
  }),
});

export type Survey = z.infer<typeof viewSurvey.output>;
export type SurveyedView = Survey['views'][number];

export const viewSettle = defineOperation({
  ...sources,
  name: 'view_settle',
  description: 'Report what git says has been merged, deleted or removed. The bridge calls it.',
  effect: 'changes',
  screensItself: ['versions'],
  input: {
    removed_checkouts: z
      .array(branchSchema)
      .max(SETTLED_VIEWS)
      .default([])
      .describe(
        'Worktrees that are gone. One counts only if the key may speak as the agent that last pushed it.',
      ),
    deleted_branches: z
      .array(z.strictObject({ view: viewNameSchema, tree: hashSchema }))
      .max(SETTLED_VIEWS)
      .default([]),
    merged: z
      .array(z.strictObject({ view: viewNameSchema, commit: commitSchema }))
      .max(SETTLED_VIEWS)
      .default([])
      .describe('Views whose commit is in the default branch.'),
    versions: z
      .array(
        z.strictObject({
          view: viewNameSchema,
          path: pathSchema,
          content: z
            .string()
            .max(LIMITS.fileBytes)
            .optional()
            .describe('Left out where the file was deleted.'),
        }),
      )
      .max(LIMITS.filesUploaded)
      .default([])
      .describe(
        "What a view's files have been on the default branch since its base. Compared, and never stored.",
      ),
  },
  output: z.object({
    retired: z.array(z.string()).describe('The views that are gone.'),
    landed: z.array(z.string()).describe('The views of which more work has landed.'),
  }),
});
