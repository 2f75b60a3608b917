import type { Kind, RecordedEvent } from '#contracts';
import { sqlMigration } from '#platform/database';
import type { Projection, Shelf } from '#platform/event-log';
import { type EntryEvent, isEntryEvent } from './entry.js';
import { labelsOf } from './labels.js';

export const createEntries = sqlMigration(
  'MemoryEntries1798156800005',
  `CREATE TABLE memory_entries (
     workspace text COLLATE "C" NOT NULL,
     generation integer NOT NULL,
     id text COLLATE "C" NOT NULL,
     position bigint NOT NULL,
     created_position bigint NOT NULL,
     version integer NOT NULL,
     namespace text NOT NULL,
     project text,
     kind text NOT NULL,
     author text NOT NULL,
     updated_by text NOT NULL,
     created_at timestamptz NOT NULL,
     updated_at timestamptz NOT NULL,
     -- An erased entry keeps an empty row, which tells the indexes that follow this table to drop it.
     erased boolean NOT NULL,
     title text NOT NULL,
     content text NOT NULL,
     body_start integer NOT NULL,
     tags text[] NOT NULL,
     refs text[] NOT NULL,
     labels text[] NOT NULL,
     PRIMARY KEY (workspace, generation, id)
   );
   CREATE INDEX memory_entries_by_change ON memory_entries (workspace, generation, position);
   CREATE INDEX memory_entries_by_creation ON memory_entries (workspace, generation, created_position)`,
);

export interface EntryRow {
  id: string;
  position: number;
  created_position: number;
  version: number;
  namespace: string;
  project: string | null;
  kind: Kind;
  author: string;
  updated_by: string;
  created_at: Date;
  updated_at: Date;
  erased: boolean;
  title: string;
  content: string;
  body_start: number;
  tags: string[];
  refs: string[];
  labels: string[];
}

/** An entry as it stood after one of its events, as if that had been its first. */
export function rowOf({ data, text, project, position, agent, at }: RecordedEvent & EntryEvent): EntryRow {
  return {
    ...data,
    position,
    created_position: position,
    project,
    updated_by: agent,
    created_at: new Date(at),
    updated_at: new Date(at),
    erased: text === null,
    title: text?.title ?? '',
    content: text?.content ?? '',
    body_start: text?.body_start ?? 0,
    tags: text?.tags ?? [],
    refs: text?.refs ?? [],
    labels: labelsOf({ namespace: data.namespace, project }, data.kind, text),
  };
}

const REVISABLE =
  'position version project kind updated_by updated_at erased title content body_start tags refs labels';

const UPSERT = `
  INSERT INTO memory_entries SELECT * FROM json_populate_recordset(NULL::memory_entries, $1)
  ON CONFLICT (workspace, generation, id) DO UPDATE
  SET ${REVISABLE.split(' ')
    .map((column) => `${column} = excluded.${column}`)
    .join(', ')}`;

export const entriesProjection: Projection = {
  name: 'entries',
  topics: ['memory'],

  async apply(transaction, shelf, events) {
    // One statement may touch a row once, so a batch keeps each entry's last event.
    const rows = new Map<string, EntryRow & Shelf>();
    for (const row of events.filter(isEntryEvent).map(rowOf)) {
      const { created_position, created_at } = rows.get(row.id) ?? row;
      rows.set(row.id, { ...row, ...shelf, created_position, created_at });
    }
    await transaction.query(UPSERT, [JSON.stringify([...rows.values()])]);
  },

  async discardBefore(sql, { workspace, generation }) {
    const discarded = await sql.query(
      `DELETE FROM memory_entries WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM memory_entries WHERE workspace = $1 AND generation < $2 LIMIT 1000
       )) RETURNING 1`,
      [workspace, generation],
    );
    return discarded.length > 0;
  },
};
