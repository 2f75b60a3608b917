import { type DomainEvent, MindError, SETTINGS_STREAM } from '#contracts';
import type { Decider, Decision, Reads } from '#platform/event-log';
import { digestOf, entryEvent, entryStream } from './entry.js';
import { type Candidate, duplicateOf, repeats } from './likeness.js';
import { type MemoryState, nameOf, outOfReach, remembering, type Writer } from './memory-state.js';
import { supersessions } from './supersession.js';

export interface NewEntry extends Candidate {
  evenIfRepeated: boolean;
}

export interface RecordEntries {
  by: Writer;
  entries: NewEntry[];
  /** No entry up to this position is a near-duplicate. Later ones are compared here, so that two cannot race. */
  checkedUpTo: number;
}

export interface Recorded {
  id: string;
  namespace: string;
  version: number;
  created: boolean;
}

/** The refusal of one entry of several. */
export function atIndex(index: number, { code, message, hint, details }: MindError): MindError {
  return new MindError(code, `entries[${index}]: ${message}`, { hint, details: { ...details, index } });
}

export function readsOfRecording({ entries, checkedUpTo }: RecordEntries): Reads {
  const superseded = entries.flatMap(({ text }) => text.supersedes ?? []);
  const unique = entries.filter(({ evenIfRepeated }) => !evenIfRepeated);
  return {
    streams: [
      ...[...entries.map(({ id }) => id), ...superseded].map(entryStream),
      ...(superseded.length > 0 ? [SETTINGS_STREAM] : []),
    ],
    digests: unique.map(digestOf),
    begun: unique.some(({ kind }) => kind !== 'note')
      ? { after: checkedUpTo, type: 'entry.recorded' }
      : undefined,
  };
}

export function recording(memory: MemoryState, { by, entries }: RecordEntries): Decision<Recorded[]> {
  const known: (Candidate & { version: number })[] = [...memory.entries.values()].filter(
    ({ state }) => state === 'active',
  );
  const byDigest = new Map(known.toReversed().map((entry) => [entry.text.digest, entry]));
  const events: DomainEvent[] = [];
  const result: Recorded[] = [];
  for (const [index, fresh] of entries.entries()) {
    const refuse = (refusal: MindError): MindError =>
      entries.length > 1 ? atIndex(index, refusal) : refusal;
    const { id, namespace, kind, evenIfRepeated } = fresh;
    const digest = digestOf(fresh);
    const refusal = outOfReach(by, fresh.project);
    if (refusal) return refuse(refusal);

    const original = evenIfRepeated
      ? undefined
      : kind === 'note'
        ? byDigest.get(digest)
        : known.find((old) => repeats(by, fresh, old));
    if (original && kind !== 'note') return refuse(duplicateOf(original));
    result.push({ id: original?.id ?? id, namespace, version: original?.version ?? 1, created: !original });
    if (original) continue;

    const entry = { ...fresh, version: 1, author: nameOf(by, namespace) };
    const effects = supersessions(memory, by, entry);
    if (effects instanceof MindError) return refuse(effects);
    events.push(entryEvent('entry.recorded', entry), ...effects);
    known.push(entry);
    if (!byDigest.has(digest)) byDigest.set(digest, entry);
  }
  return { events, result };
}

export const recordEntries: Decider<MemoryState, RecordEntries, Recorded[]> = {
  ...remembering,
  reads: readsOfRecording,
  decide: recording,
};
