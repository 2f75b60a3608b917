import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Call, type Caller, type EntryFilters, likePatterns } from '#contracts';
import { Database } from '#platform/database';
import { liveRowsOf, Projector } from '#platform/event-log';
import { createEntries, entriesProjection, type EntryRow } from './entries.projection.js';
import { requiredLabels } from './labels.js';
import { namespacesOf, permittedNamespace, PRIVATE_PREFIX, SHARED } from './namespaces.js';

export type EntrySummary = Omit<EntryRow, 'content' | 'refs' | 'labels' | 'body_start' | 'erased'>;

const SUMMARY =
  'id, position, created_position, version, namespace, project, kind, author, updated_by, created_at, updated_at, title, tags';

const LIVE = liveRowsOf(entriesProjection);

export interface GroupCount {
  grouping: 'kind' | 'namespace' | 'project' | 'author';
  name: string;
  count: number;
}

/** The entries that one caller may see and has asked for. Every read for a caller goes through here. */
export class EntryView {
  private static readonly VISIBLE = `
    ${LIVE} AND namespace = ANY ($2) AND (project IS NULL OR project LIKE ANY ($3))
    AND ($4::text IS NULL OR project = $4) AND labels @> $5 AND NOT erased`;

  private readonly scope: unknown[];

  constructor(
    private readonly database: Database,
    caller: Caller,
    filters: EntryFilters,
  ) {
    const namespaces = filters.namespace
      ? [permittedNamespace(caller, filters.namespace)]
      : namespacesOf(caller);
    this.scope = [
      caller.workspace,
      namespaces,
      likePatterns(caller.projects),
      filters.project,
      requiredLabels(filters),
    ];
  }

  byIds(ids: string[]): Promise<EntryRow[]> {
    return this.select('*', 'AND id = ANY ($6)', ids);
  }

  /** Those of the ids whose text holds the phrase as typed, capitals aside. */
  async holding(phrase: string, ids: string[]): Promise<Set<string>> {
    const condition = `AND id = ANY ($6) AND strpos(lower(concat_ws(' ', title, content, refs)), lower($7)) > 0`;
    return new Set((await this.select<{ id: string }>('id', condition, ids, phrase)).map(({ id }) => id));
  }

  /** By creation, which an update does not change, so that paging neither repeats nor skips. */
  newest(before: number | undefined, limit: number): Promise<EntrySummary[]> {
    const rest = 'AND created_position < $6 ORDER BY created_position DESC LIMIT $7';
    return this.select(SUMMARY, rest, before ?? Number.MAX_SAFE_INTEGER, limit);
  }

  citing(refs: string[], limit: number): Promise<Pick<EntrySummary, 'id' | 'title' | 'kind'>[]> {
    return this.select('id, title, kind', 'AND refs && $6 ORDER BY position DESC LIMIT $7', refs, limit);
  }

  async count(): Promise<number> {
    return (await this.select<{ count: number }>('count(*)', ''))[0]?.count ?? 0;
  }

  /** Largest first. */
  groupCounts(): Promise<GroupCount[]> {
    return this.database.query(
      `SELECT grouping, name, count(*) FROM memory_entries,
         LATERAL (VALUES ('kind', kind), ('namespace', namespace), ('project', project), ('author', author))
         AS groups (grouping, name)
       WHERE ${EntryView.VISIBLE} AND name IS NOT NULL GROUP BY grouping, name ORDER BY count DESC, name`,
      this.scope,
    );
  }

  private select<Row>(columns: string, rest: string, ...parameters: unknown[]): Promise<Row[]> {
    const sql = `SELECT ${columns} FROM memory_entries WHERE ${EntryView.VISIBLE} ${rest}`;
    return this.database.query<Row>(sql, [...this.scope, ...parameters]);
  }
}

@Injectable()
export class EntryTable implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly projector: Projector,
  ) {}

  onModuleInit(): Promise<void> {
    return this.database.migrate([createEntries]);
  }

  /** Waits until the table holds every write that had returned when the call began. */
  async viewFor(
    { caller, head }: Pick<Call, 'caller' | 'head'>,
    filters: EntryFilters = {},
  ): Promise<EntryView> {
    const view = new EntryView(this.database, caller, filters);
    await this.projector.reach(entriesProjection, caller.workspace, head);
    return view;
  }

  /** For the indexes that follow this table. It knows no caller, so its rows must never be returned to one. */
  changedSince(workspace: string, position: number, limit: number): Promise<EntryRow[]> {
    return this.database.query(
      `SELECT * FROM memory_entries WHERE ${LIVE} AND position > $2 ORDER BY position LIMIT $3`,
      [workspace, position, limit],
    );
  }

  /** Among the entries of every agent that the key may speak as. */
  async countChangedSince({ workspace, agents, projects }: Caller, position: number): Promise<number> {
    const namespaces = [SHARED, ...agents.map((glob) => PRIVATE_PREFIX + glob)];
    const [row] = await this.database.query<{ count: number }>(
      `SELECT count(*) FROM memory_entries WHERE ${LIVE} AND position > $2
       AND namespace LIKE ANY ($3) AND (project IS NULL OR project LIKE ANY ($4))`,
      [workspace, position, likePatterns(namespaces), likePatterns(projects)],
    );
    return row?.count ?? 0;
  }
}
