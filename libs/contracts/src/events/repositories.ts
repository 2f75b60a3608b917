import { z } from 'zod';
import { cloneStart, digestSchema, remoteDigests } from '../operations/repositories.js';
import type { EventDefinition } from './event.js';

const boundRemote = remoteDigests.extend({
  /**
   * `own` moves the default branch, and its owner's other repositories may be sent. `presumed` only moves the branch,
   * as an address does that the repository seems to have moved to. A `fork` does neither.
   */
  standing: z.enum(['own', 'presumed', 'fork']),
  /** Where it was first seen, which matters for an address that means something else on other machines. */
  machine: digestSchema,
});
export type BoundRemote = z.infer<typeof boundRemote>;

/** Which repository a project is, in digests. */
const binding = z.object({
  /** Its clones remember this. Null for a project that was only ever chosen by name, as with `--project`. */
  mark: digestSchema.nullable(),
  remotes: z.array(boundRemote),
  root: digestSchema.nullable(),
  /** How the clone that gave the root came by it. */
  start: cloneStart.nullable().optional(),
  tips: z.array(digestSchema),
  commits: z.array(digestSchema),
  /** The tips of clones without a remote, of which a person has said that they are this project. */
  answered: z.array(digestSchema),
});
export type Binding = z.infer<typeof binding>;

export const REPOSITORY_EVENTS = [
  {
    type: 'repository.bound',
    topic: 'repositories',
    /** All that is known of the event's project, in place of what was known before. */
    data: binding,
    text: z.null(),
  },
] as const satisfies readonly EventDefinition[];

/** One for the workspace, since no two projects may take the same remote or the same name. */
export const REPOSITORIES_STREAM = 'repositories';
