import { type Caller, covers, type DomainEvent, type EntryText, type Kind, MindError } from '#contracts';
import type { Decider } from '#platform/event-log';
import type { Draft } from './draft.js';
import {
  composeText,
  type Entries,
  type EntryEvent,
  entryStream,
  evolveEntries,
  type Placement,
} from './entry.js';
import { audienceOf, canSee, noSuchEntry } from './namespaces.js';

type Writer = Pick<Caller, 'agent' | 'projects'>;

function entryEvent(
  type: EntryEvent['type'],
  data: EntryEvent['data'],
  project: string | null,
  text: EntryText,
): EntryEvent {
  return {
    type,
    data,
    text,
    project,
    stream: entryStream(data.id),
    audience: audienceOf(data.namespace),
    subjects: [data.id],
  };
}

function misplaced(by: Writer, kind: Kind, project: string | null): MindError | undefined {
  if (project === null && kind !== 'note') {
    return new MindError('invalid', `An entry of the kind ${kind} needs a project.`, {
      hint: 'Give project in the frontmatter or as an argument, or leave out kind to record a note.',
    });
  }
  if (project !== null && !covers(by.projects, project)) {
    return new MindError('forbidden', `This key does not reach the project ${project}.`);
  }
  return undefined;
}

export interface NewEntry extends Placement {
  id: string;
  kind: Kind;
  text: EntryText;
  evenIfRepeated: boolean;
}

export interface Recorded {
  id: string;
  namespace: string;
  version: number;
  created: boolean;
}

export const recordEntries: Decider<Entries, { by: Writer; entries: NewEntry[] }, Recorded[]> = {
  reads: ({ entries }) => ({
    streams: entries.map(({ id }) => entryStream(id)),
    digests: entries.flatMap(({ text, evenIfRepeated }) => (evenIfRepeated ? [] : [text.digest])),
  }),
  initial: () => new Map(),
  evolve: evolveEntries,
  decide(existing, { by, entries }) {
    // A digest covers the namespace and the project, so a repeat can only ever point to what the writer may see.
    const byDigest = new Map([...existing.values()].reverse().map(({ text, data }) => [text?.digest, data]));
    const events: DomainEvent[] = [];
    const result: Recorded[] = [];
    for (const { id, namespace, project, kind, text, evenIfRepeated } of entries) {
      const refusal = misplaced(by, kind, project);
      if (refusal) return refusal;
      const original = evenIfRepeated ? undefined : byDigest.get(text.digest);
      const data = original ?? { id, version: 1, namespace, kind, author: by.agent };
      if (!original) events.push(entryEvent('entry.recorded', data, project, text));
      if (!byDigest.has(text.digest)) byDigest.set(text.digest, data);
      result.push({ id: data.id, namespace, version: data.version, created: !original });
    }
    return { events, result };
  },
};

/** Stricter than the digest, which overlooks white space and where a title came from. */
function isSameText(a: EntryText, b: EntryText): boolean {
  const essence = ({ content, given }: EntryText): string =>
    JSON.stringify([content, given.title, given.tags, given.refs]);
  return essence(a) === essence(b);
}

export interface ReviseEntry {
  by: Writer;
  id: string;
  draft: Draft;
  expectedVersion?: number;
}

export const reviseEntry: Decider<Entries, ReviseEntry, { id: string; version: number }> = {
  reads: ({ id }) => ({ streams: [entryStream(id)] }),
  initial: () => new Map(),
  evolve: evolveEntries,
  decide(entries, { by, id, draft, expectedVersion }) {
    const current = entries.get(id);
    if (!current?.text || !canSee(by, { ...current.data, project: current.project })) return noSuchEntry();
    const { version, namespace } = current.data;
    if (expectedVersion !== undefined && expectedVersion !== version) {
      return new MindError('conflict', `The entry is at version ${version}, not ${expectedVersion}.`, {
        hint: 'Call mem_read, merge your change into what it returns, and call mem_update again.',
        details: { version },
      });
    }
    if (current.data.kind !== 'note' && draft.bodyStart === 0) {
      return new MindError(
        'invalid',
        `The entry is of the kind ${current.data.kind}, but the new content has no frontmatter.`,
        {
          hint: 'Start from the content that mem_read returns. To make it a note, say "kind: note".',
        },
      );
    }
    const project = draft.project ?? current.project;
    const refusal = misplaced(by, draft.kind, project);
    if (refusal) return refusal;

    const text = composeText(draft, { namespace, project }, current.text.given);
    if (project === current.project && isSameText(text, current.text))
      return { events: [], result: { id, version } };
    const data = { ...current.data, version: version + 1, kind: draft.kind };
    return {
      events: [entryEvent('entry.revised', data, project, text)],
      result: { id, version: data.version },
    };
  },
};

/** The event moves the head, which is how every replica learns that its keyword index must be loaded afresh. */
export const noteReindex: Decider<null, { position: number }, { position: number }> = {
  reads: () => ({ streams: ['reindexes'] }),
  initial: () => null,
  evolve: () => null,
  decide: (_, result) => ({
    events: [
      {
        type: 'memory.reindexed',
        stream: 'reindexes',
        audience: 'admins',
        project: null,
        subjects: [],
        data: {},
        text: null,
      },
    ],
    result,
  }),
};
