import { createHash } from 'node:crypto';
import type { DomainEvent, EntryText } from '#contracts';
import type { Draft, Given } from './draft.js';

export type EntryEvent = Extract<DomainEvent, { type: 'entry.recorded' | 'entry.revised' }>;

/** Each entry's latest event, which restates all of it. */
export type Entries = Map<string, EntryEvent>;

export function isEntryEvent<Event extends DomainEvent>(event: Event): event is Event & EntryEvent {
  return event.type === 'entry.recorded' || event.type === 'entry.revised';
}

export function evolveEntries(entries: Entries, event: DomainEvent): Entries {
  return isEntryEvent(event) ? entries.set(event.data.id, event) : entries;
}

export function entryStream(id: string): string {
  return `entry/${id}`;
}

export interface Placement {
  namespace: string;
  project: string | null;
}

/** An argument outranks the frontmatter that comes with it, and both outrank an argument of an earlier version. */
export function composeText(draft: Draft, { namespace, project }: Placement, earlier: Given = {}): EntryText {
  const { content, stated, facets } = draft;
  const pick = <Field extends keyof Given>(field: Field): Given[Field] =>
    draft.given[field] ?? (stated[field] ? undefined : earlier[field]);
  const given = { title: pick('title'), tags: pick('tags'), refs: pick('refs') };
  const title = given.title ?? stated.title ?? draft.derivedTitle;
  const tags = [...new Set([...(stated.tags ?? []), ...(given.tags ?? [])])];
  const refs = [...new Set([...(stated.refs ?? []), ...(given.refs ?? [])])];
  const identity = [
    namespace,
    project,
    content.trim().normalize(),
    title.normalize(),
    tags.toSorted(),
    refs.toSorted(),
  ];
  const digest = createHash('sha256').update(JSON.stringify(identity)).digest('base64url');
  return { content, body_start: draft.bodyStart, title, tags, refs, facets, given, digest };
}
