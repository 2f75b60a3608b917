import { z } from 'zod';
import type { EventDefinition } from './event.js';

const projectData = z.object({
  default_branch: z.string().nullable(),
  /** Whether it was named in `project_add`, so that git may not rename it. Format 1 did not record this. */
  default_chosen: z.boolean().optional(),
});
const projectText = z.object({ git_url: z.string().nullable(), contact: z.string().nullable() });

/** How a default branch came by its commit. Times are in milliseconds since 1970, by the server's clock. */
export const gitMark = z.object({
  /** A clone's remote-tracking branch, or the local branch of a repository that has no remote. */
  source: z.enum(['remote', 'local']),
  /** When that clone saw the branch at this commit. */
  seen_at: z.number(),
  /** When git last said that this is the default branch. Absent while its name is a guess. */
  named_at: z.number().optional(),
  /** There is no remote, and ingests filled the branch before git did. So they may still change it. */
  takes_ingests: z.literal(true).optional(),
  /** The last force push: when it was seen, and the commit that it replaced. */
  rewrite: z.object({ at: z.number(), dropped: z.string() }).optional(),
});

export type GitMark = z.infer<typeof gitMark>;

const viewData = z.object({
  view: z.string(),
  branch: z.string(),
  checkout: z.string().nullable(),
  /** It follows the project's `git_url`, and no push may change it. */
  pulled: z.boolean(),
  /** The hash of its map from path to content, which is in the code store. */
  tree: z.string(),
  /** What it held before, or what it was forked from. */
  previous_tree: z.string().nullable(),
  commit: z.string().nullable(),
  base_commit: z.string().nullable(),
  /** The code as it was where the view left the default branch. */
  base_tree: z.string().optional(),
  /** The code of its commit, without what is uncommitted. */
  commit_tree: z.string().optional(),
  /** The first digits of that commit and of the latest before it, with spaces between. */
  ancestry: z.string().optional(),
  /** How many of those, from the first on, were made in its checkout. */
  own_commits: z.int().optional(),
  /** On a default branch that holds exactly what git has for its commit. */
  git: gitMark.optional(),
  /** On a branch's view: the checkout that had the branch checked out, and so can tell when it is deleted. */
  sent_by: z.string().optional(),
  /** It is the committed work on a branch that `sent_by` has switched away from. */
  left: z.literal(true).optional(),
  /** `base_tree`, with the view's version of each file whose change has reached the default branch. */
  landed: z.object({ tree: z.string(), since_rewrite: z.number().optional() }).optional(),
  /** The last push, where this event is none: it only records what has landed. */
  pushed: z.object({ at: z.string(), by: z.string() }).optional(),
  files: z.int(),
  files_changed: z.int(),
});

export type ViewData = z.infer<typeof viewData>;

export const SOURCE_EVENTS = [
  { type: 'project.configured', topic: 'sources', data: projectData, text: projectText, restates: true },
  { type: 'view.updated', topic: 'sources', data: viewData, text: z.null(), restates: true },
  {
    type: 'view.expired',
    topic: 'sources',
    data: z.object({ view: z.string() }),
    text: z.null(),
    restates: true,
  },
  {
    type: 'checkout.removed',
    topic: 'sources',
    /** Its worktree is gone from the machine that had it. */
    data: z.object({ checkout: z.string() }),
    text: z.null(),
    restates: true,
  },
  {
    type: 'file.erased',
    marksErasure: true,
    topic: 'sources',
    /** The hashes of the texts and name filters that are gone, and every path that has held one of them. */
    data: z.object({ paths: z.array(z.string()), hashes: z.array(z.string()) }),
    text: z.object({ reason: z.string().nullable() }),
    restates: true,
  },
] as const satisfies readonly EventDefinition[];

export function projectStream(project: string): string {
  return `project/${project}`;
}

export function fileErasureStream(project: string): string {
  return `file-erasures/${project}`;
}

/** No project's name holds a `#`. */
export function viewStream(project: string, view: string): string {
  return `view/${project}#${view}`;
}

export function checkoutStream(project: string, checkout: string): string {
  return `checkout/${project}#${checkout}`;
}
