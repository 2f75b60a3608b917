import { z } from 'zod';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';

const sources = { category: 'projects', service: 'ingest' } as const;
const MOST_REMOTES = 16;

export const digestSchema = z.string().regex(/^[0-9a-f]{12}$/, 'must be 12 hex digits of a SHA-256');

/** An argument that is null counts as left out. */
const optionalDigest = digestSchema.nullable().default(null);

const nameDigests = z.object({
  whole: digestSchema,
  stem: digestSchema.describe('Of the name without a word such as -fork.'),
});
export type NameDigests = z.infer<typeof nameDigests>;

export const remoteDigests = z.object({
  address: digestSchema,
  place: z
    .enum(['host', 'machine', 'checkout'])
    .describe('On a git host, on one machine only, or in a working tree there.'),
  owner: optionalDigest.describe("Of its host and organisation. Null for the user's own account."),
  organisation: optionalDigest,
  name: nameDigests,
});
export type RemoteDigests = z.infer<typeof remoteDigests>;

const remoteFacts = remoteDigests.extend({
  role: z.enum(['origin', 'upstream', 'other']),
  under: z.array(digestSchema).max(20).describe('Of each start of its address.'),
  is_fetched: z.boolean().describe("Its history is known to be this clone's."),
  is_inherited: z.boolean().describe('It is a remote of the checkout that this one was cloned from.'),
});
export type RemoteFacts = z.infer<typeof remoteFacts>;

export const cloneStart = z.enum(['made', 'cloned']);

const repositoryFacts = z.object({
  remotes: z.array(remoteFacts).max(MOST_REMOTES),
  folder: nameDigests,
  former_name: nameDigests.describe("Of origin's last part, or else of the folder."),
  root: optionalDigest.describe('Null for an empty or a shallow clone.'),
  start: cloneStart.nullable().default(null).describe('Whether its first commit was made here, or cloned.'),
  tips: z.array(digestSchema).max(2).describe('The default branch, in the clone and on origin.'),
  commits: z.array(digestSchema).max(400).describe('Along first parents, newest first.'),
  machine: digestSchema,
  clone: digestSchema,
  marks: z.array(digestSchema).max(10).describe('Of the projects that the clone has been recognised as.'),
  former_trunk: optionalDigest.describe('The address that its default branch last came from.'),
});
export type RepositoryFacts = z.infer<typeof repositoryFacts>;

const repositoryNames = z.object({
  folder: nameSchema,
  former: nameSchema,
  remotes: z
    .array(z.object({ name: nameSchema, owner: nameSchema.nullable().default(null) }))
    .max(MOST_REMOTES),
});
export type RepositoryNames = z.infer<typeof repositoryNames>;

const repository = repositoryFacts.describe('Digests of what git knows of the clone.');
const names = repositoryNames.describe('Its folder and its remotes, to name a new project after.');
const project = nameSchema.optional().describe('Use this project, whichever the repository is.');

const recognition = z.object({
  outcome: z.enum(['known', 'new', 'ambiguous']),
  project: z.string().nullable().describe('The name that it has, or would get. A new one needs names.'),
  candidates: z.array(z.string()).describe('The projects that an ambiguous repository may be.'),
  is_allowed: z.boolean().describe('The workspace knows it, or allowed_remotes covers it.'),
  is_listed: z.boolean().describe('project_list has the project.'),
  is_recorded: z.boolean().describe('repository_bind would add nothing.'),
  trunk: z.enum(['remote', 'local', 'none']).describe('What in this clone may move the default branch.'),
  trunk_remote: z.int().nullable().describe('Its place among the remotes.'),
  mark: z.string().nullable().describe('For the clone to remember.'),
  commits_to_confirm: z.array(z.string()).describe('Ask again with those of these that the clone has.'),
  machine: z.string().describe("A digest of the server's machine."),
});
export type Recognition = z.infer<typeof recognition>;

export const repositoryFind = defineOperation({
  ...sources,
  name: 'repository_find',
  description: 'Tell which project a git clone is, from digests. `mind` and its bridge call this.',
  role: 'reader',
  effect: 'reads',
  input: { repository, names: names.optional(), project },
  output: recognition,
});

export const repositoryBind = defineOperation({
  ...sources,
  name: 'repository_bind',
  description:
    'Record which project a git clone is. `mind project add` and the first write from a clone call this.',
  role: 'agent',
  effect: 'adds',
  input: {
    repository,
    names,
    project,
    is_answer: z.boolean().optional().describe('A person says that it is project, for all its clones.'),
    own_remote: z
      .int()
      .min(0)
      .optional()
      .describe("With is_answer: the place of the remote that is the project's own, and no fork."),
  },
  output: recognition,
});
