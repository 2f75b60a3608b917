import { Bm25Index } from '#platform/text-search';
import type { EntryRow } from './entries.projection.js';
import type { Placement } from './entry.js';
import { keywordTextOf } from './entry-views.js';
import { partLabel } from './labels.js';

export interface IndexedEntry {
  id: string;
  position: number;
  labels: string[];
  part: Part;
}

export interface Part extends Placement {
  label: string;
  /** The log position of its latest change. */
  latest: number;
  index: Bm25Index<IndexedEntry>;
}

/** One workspace's entries by their words: a BM25 index for each namespace and project. */
export class KeywordIndex {
  readonly entries = new Map<string, IndexedEntry>();
  readonly parts = new Map<string, Part>();

  constructor(readonly generation: number) {}

  put(row: EntryRow): void {
    const { id, position, labels, namespace, project } = row;
    this.entries.get(id)?.part.index.remove(id);
    this.entries.delete(id);
    if (row.erased) return;
    const label = partLabel(row);
    const part = this.parts.get(label) ?? {
      label,
      namespace,
      project,
      latest: 0,
      index: new Bm25Index<IndexedEntry>(),
    };
    const entry = { id, position, labels, part };
    part.latest = position;
    this.parts.set(label, part);
    this.entries.set(id, entry);
    part.index.put(entry, keywordTextOf(row));
  }
}
