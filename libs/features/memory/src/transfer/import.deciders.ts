import { type DomainEvent, type ImportOutcome, MindError } from '#contracts';
import type { Decider } from '#platform/event-log';
import { digestOf, type Entry, entryEvent, isSameText } from '../entries/entry.js';
import { marksOf, type MemoryState, remembering, type Writer } from '../entries/memory-state.js';
import { continuing, revision, streamsOfRevising } from '../entries/revise.deciders.js';
import { asOwnerOf } from '../namespaces.js';

export interface Arrival {
  entry: Omit<Entry, 'state'>;
  /** It comes from an export, so its id and version are the entry's own. */
  isExported: boolean;
  retired?: { why?: string; by?: string };
  proposalId: string;
}

/** Its notes are fixed sentences, so it can be stored as a result. */
export type Outcome = Omit<ImportOutcome, 'key'>;

interface Taken extends Pick<Outcome, 'outcome'> {
  events?: DomainEvent[];
  id?: string;
  note?: string;
}

function retiring(
  by: Writer,
  entry: Entry,
  { why, by: successor }: NonNullable<Arrival['retired']>,
): DomainEvent {
  const type = successor !== undefined && why === undefined ? 'entry.superseded' : 'entry.retired';
  return entryEvent(type, { ...entry, text: { ...entry.text, reason: why, successor } }, marksOf(by, entry));
}

function create(memory: MemoryState, by: Writer, { entry, isExported, retired }: Arrival): Taken {
  const digest = digestOf(entry);
  const twin = isExported
    ? undefined
    : [...memory.entries.values()].find(({ text }) => text.digest === digest);
  if (twin) return { outcome: 'unchanged', id: twin.id };
  const withdrawal = retired ? [retiring(by, { ...entry, state: 'active' }, retired)] : [];
  return { outcome: 'created', events: [entryEvent('entry.recorded', entry), ...withdrawal] };
}

function update(
  memory: MemoryState,
  by: Writer,
  current: Entry,
  { entry, isExported, retired, proposalId }: Arrival,
): Taken {
  const project = entry.project ?? current.project;
  const isSame =
    isSameText(entry.text, current.text) &&
    project === current.project &&
    (!retired || current.state !== 'active');
  // An entry that was edited here is left alone for as long as its file stays the same.
  if (isSame || (!isExported && entry.text.source?.hash === current.text.source?.hash))
    return { outcome: 'unchanged' };
  if (current.state !== 'active') return { outcome: 'skipped', note: `it is ${current.state} here` };
  if (isExported && current.version > entry.version)
    return { outcome: 'skipped', note: 'it has been updated here since the export' };
  const refusal = retired && memory.needsReviewer(by, current);
  if (refusal) return { outcome: 'refused', note: refusal.message };

  const change = { kind: entry.kind, project, text: continuing(current, entry.text) };
  const revised = revision(memory, { by, proposalId }, current, change);
  if (revised instanceof MindError) return { outcome: 'refused', note: revised.message };
  const { version, proposal_id } = revised.result;
  if (proposal_id)
    return { outcome: 'proposed', events: revised.events, note: `${proposal_id} awaits review` };
  const withdrawal = retired ? [retiring(by, { ...current, ...change, version }, retired)] : [];
  return { outcome: 'updated', events: [...revised.events, ...withdrawal] };
}

function take(memory: MemoryState, importer: Writer, arrival: Arrival): Taken {
  const { id, namespace } = arrival.entry;
  const by = asOwnerOf(importer, namespace);
  if (memory.erased.has(id)) return { outcome: 'skipped', note: 'it was erased here' };
  if (!memory.entries.has(id)) return create(memory, by, arrival);
  const current = memory.seenBy(by, id);
  if (current?.namespace !== namespace) return { outcome: 'refused', note: 'another entry has its id' };
  return current.state === 'removed'
    ? { outcome: 'skipped', note: 'it was removed here' }
    : update(memory, by, current, arrival);
}

export const importEntries: Decider<
  MemoryState,
  { by: Writer; arrivals: Arrival[]; isDryRun: boolean; now: string },
  Outcome[]
> = {
  ...remembering,
  reads: ({ arrivals }) => ({
    streams: arrivals.flatMap(({ entry: { id, text }, proposalId }) =>
      streamsOfRevising({ id, proposalId, superseded: text.supersedes ?? [] }),
    ),
    digests: arrivals.map(({ entry }) => digestOf(entry)),
  }),
  decide(memory, { by, arrivals, isDryRun, now }) {
    const all: DomainEvent[] = [];
    const result = arrivals.map((arrival): Outcome => {
      const { outcome, events = [], id = arrival.entry.id, note } = take(memory, by, arrival);
      for (const event of events) memory.evolve({ ...event, agent: by.agent, at: now });
      all.push(...events);
      return { outcome, id, namespace: arrival.entry.namespace, notes: note ? [note] : [] };
    });
    return { events: isDryRun ? [] : all, result };
  },
};
