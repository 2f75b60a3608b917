import type { Kind } from '#contracts';
import { sectionsOf } from '#platform/text-search';
import type { EntryRow } from './entries.projection.js';
import type { EntrySummary } from './entry-table.js';

export interface Summary {
  id: string;
  title: string;
  kind: Kind;
  namespace: string;
  project: string | null;
  author: string;
  updated_at: string;
  stale: boolean;
}

export function summaryOf({
  id,
  title,
  kind,
  namespace,
  project,
  author,
  updated_at,
}: EntrySummary): Summary {
  // Only a change to ingested code makes an entry stale, and its refs are `unchecked` until there is some.
  return { id, title, kind, namespace, project, author, updated_at: updated_at.toISOString(), stale: false };
}

export function sectionsOfEntry({ content, body_start, title }: EntryRow): string[] {
  return sectionsOf(content.slice(body_start).trim() || title);
}

/** A title that was taken from the text must not count twice. */
function underTitle(title: string, text: string): string {
  return text.includes(title.replace(/…$/, '')) ? text : `${title}\n${text}`;
}

export function keywordTextOf({ title, content, body_start, tags, refs }: EntryRow): string {
  // The frontmatter's values, without the names of its fields, which every entry shares.
  const stated = content.slice(0, body_start).replace(/^(?:title:.*|\w+:)/gim, '');
  const given = [...tags, ...refs].filter((value) => !stated.includes(value));
  return [underTitle(title, content.slice(body_start)), stated, ...given].join('\n');
}

/** Each section with the title, which often holds what the section is about. */
export function passagesOf(row: EntryRow): string[] {
  return row.erased ? [] : sectionsOfEntry(row).map((section) => underTitle(row.title, section));
}
