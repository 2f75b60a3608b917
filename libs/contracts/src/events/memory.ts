import { z } from 'zod';
import { anchorSchema, entrySource, KINDS } from '../operations/entries.js';
import type { EventDefinition } from './event.js';

const words = z.array(z.string());

const entryData = z.object({
  id: z.string(),
  version: z.int(),
  namespace: z.string(),
  kind: z.enum(KINDS),
  /** Who recorded the first version. */
  author: z.string(),
  /** Who wrote this version and when, unless this very event did. */
  written: z.object({ by: z.string(), at: z.string() }).optional(),
  /** For an entry that is older than its import. */
  created_at: z.string().optional(),
  reverted_to: z.int().optional(),
  proposal_id: z.string().optional(),
});

export type EntryData = z.infer<typeof entryData>;

const entryText = z.object({
  content: z.string(),
  // What was read from the content is stored, so that a replay does not depend on a later parser.
  body_start: z.int(),
  title: z.string(),
  tags: words,
  refs: words,
  facets: z.object({ engine: words, genre: words, platform: words }),
  owner: z.string().optional(),
  verified: z.boolean().optional(),
  verified_how: z.string().optional(),
  related: words.optional(),
  supersedes: words.optional(),
  /** What came as arguments and not from the content: it outlives an update of the content. */
  given: z.object({ title: z.string().optional(), tags: words.optional(), refs: words.optional() }),
  /** Finds a repeat of an active entry. It is erased with the text, since a hash confirms a guess. */
  digest: z.string().optional(),
  /** Oldest first. */
  anchors: z.array(anchorSchema).optional(),
  /** The hash is of what was last imported. */
  source: z.object({ ...entrySource.shape, hash: z.string() }).optional(),
  /** For a version that came from an export: the checksum that its file bore. */
  exported_as: z.string().optional(),
  // These are text because the feed shows data to those who may not see what they name.
  /** The project that this event's caller worked in, if it is not the entry's owner. */
  from_project: z.string().optional(),
  shared_from: z.string().optional(),
  /** The version of its source that a copy was last made from, and its own version then. */
  shared_at: z.object({ source: z.int(), copy: z.int() }).optional(),
  copies: words.optional(),
  successor: z.string().optional(),
  reason: z.string().optional(),
});

export type EntryText = z.infer<typeof entryText>;

const entry = { topic: 'memory', data: entryData, text: entryText, restates: true } as const;

const proposalData = z.object({
  id: z.string(),
  entry_id: z.string(),
  base_version: z.int(),
  kind: z.enum(KINDS),
  author: z.string(),
  /** The agent of the call, where the author is only its signature. */
  speaker: z.string(),
  reverted_to: z.int().optional(),
});
const proposal = {
  topic: 'memory',
  data: proposalData,
  text: z.object({ entry: entryText, project: z.string().nullable(), reason: z.string().optional() }),
  restates: true,
} as const;

export const MEMORY_EVENTS = [
  { type: 'entry.recorded', ...entry },
  { type: 'entry.revised', ...entry },
  { type: 'entry.acknowledged', ...entry },
  { type: 'entry.shared', ...entry },
  { type: 'entry.retired', ...entry },
  { type: 'entry.superseded', ...entry },
  { type: 'entry.removed', ...entry },
  { type: 'entry.restored', ...entry },
  { type: 'entry.erased', ...entry, text: z.null() },
  {
    type: 'share.blocked',
    topic: 'memory',
    data: z.object({ id: z.string(), kind: z.string() }),
    text: z.null(),
    restates: true,
  },
  {
    type: 'memory.erased',
    marksErasure: true,
    topic: 'memory',
    data: z.object({ ids: words }),
    text: z.object({ reason: z.string().nullable() }),
    restates: true,
  },
  { type: 'proposal.opened', ...proposal },
  { type: 'proposal.accepted', ...proposal },
  { type: 'proposal.rejected', ...proposal },
  { type: 'proposal.erased', ...proposal, text: z.null() },
  { type: 'memory.reindexed', topic: 'memory', data: z.object({}), text: z.null(), restates: true },
] as const satisfies readonly EventDefinition[];

export function entryStream(id: string): string {
  return `entry/${id}`;
}
