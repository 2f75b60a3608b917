import { z } from 'zod';
import { KINDS } from '../operations/memory.js';
import type { EventDefinition } from './event.js';

const words = z.array(z.string());

const entryData = z.object({
  id: z.string(),
  version: z.int(),
  namespace: z.string(),
  kind: z.enum(KINDS),
  /** Who recorded the first version. The event's own agent wrote this one. */
  author: z.string(),
});

const entryText = z.object({
  content: z.string(),
  // What was read from the content is stored, so that a replay does not depend on a later parser.
  body_start: z.int(),
  title: z.string(),
  tags: words,
  refs: words,
  facets: z.object({ engine: words, genre: words, platform: words }),
  /** What came as arguments and not from the content: it outlives an update of the content. */
  given: z.object({ title: z.string().optional(), tags: words.optional(), refs: words.optional() }),
  /** Finds a repeat of this entry. It is erased with the text, since a hash confirms a guess. */
  digest: z.string(),
});

export type EntryText = z.infer<typeof entryText>;

export const MEMORY_EVENTS = [
  { type: 'entry.recorded', topic: 'memory', data: entryData, text: entryText, restates: true },
  { type: 'entry.revised', topic: 'memory', data: entryData, text: entryText, restates: true },
  { type: 'memory.reindexed', topic: 'memory', data: z.object({}), text: z.null(), restates: true },
] as const satisfies readonly EventDefinition[];
