import { z } from 'zod';
import type { EventDefinition } from './event.js';

const projectData = z.object({ default_branch: z.string().nullable() });
const projectText = z.object({ git_url: z.string().nullable(), contact: z.string().nullable() });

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
