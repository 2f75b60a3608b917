import { Injectable } from '@nestjs/common';
import {
  type Call,
  entriesCiting,
  cutPage,
  LIMITS,
  LIST_PAGE,
  memList,
  memRead,
  memStats,
  MindError,
  type ResultOf,
} from '#contracts';
import { Handles } from '#platform/bus';
import { LogReader } from '#platform/event-log';
import { type EntryRow, rowOf } from './entries.projection.js';
import { entryStream, isEntryEvent } from './entry.js';
import { EntryTable, type GroupCount } from './entry-table.js';
import { summaryOf } from './entry-views.js';
import { canSee, noSuchEntry } from './namespaces.js';

const LARGEST_GROUPS = 20;
const NEWEST_SHOWN = 5;
const LEAST_PART_BYTES = 2_000;

/** As much of a text as fits in so many bytes of UTF-8, ending between characters. */
function fitting(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

@Injectable()
export class ReadHandlers {
  constructor(
    private readonly table: EntryTable,
    private readonly log: LogReader,
  ) {}

  @Handles(memRead)
  async read(call: Call<typeof memRead>): Promise<ResultOf<typeof memRead>> {
    const { id, version, offset = 0, whole } = call.args;
    const [latest] = await (await this.table.viewFor(call)).byIds([id]);
    if (!latest) throw noSuchEntry();
    const row =
      version === undefined || version === latest.version
        ? latest
        : await this.earlier(call, latest, version);
    const facts = {
      ...summaryOf(row),
      version: row.version,
      latest_version: latest.version,
      updated_by: row.updated_by,
      created_at: latest.created_at.toISOString(),
      tags: row.tags,
      refs: row.refs.map((ref) => ({ ref, state: 'unchecked' as const })),
    };
    const room = Math.max(
      LEAST_PART_BYTES,
      LIMITS.defaultAnswerBytes - Buffer.byteLength(JSON.stringify(facts)),
    );
    const rest = row.content.slice(offset).toWellFormed();
    const content = whole ? rest : fitting(rest, room);
    const truncated = content.length < rest.length;
    return { ...facts, content, truncated, next_offset: truncated ? offset + content.length : null };
  }

  @Handles(entriesCiting)
  async citing(call: Call<typeof entriesCiting>): Promise<ResultOf<typeof entriesCiting>> {
    return { entries: await (await this.table.viewFor(call)).citing(call.args.refs, call.args.limit) };
  }

  @Handles(memList)
  async list(call: Call<typeof memList>): Promise<ResultOf<typeof memList>> {
    const { cursor, limit } = call.args;
    const view = await this.table.viewFor(call, call.args);
    const rows = await view.newest(
      cursor === undefined ? undefined : Number(cursor),
      (limit ?? LIST_PAGE) + 1,
    );
    const entries = rows.map((row) => ({ ...summaryOf(row), version: row.version, tags: row.tags }));
    const { items, ...page } = cutPage(entries, {
      limit,
      defaultLimit: LIST_PAGE,
      cursorAfter: (_, count) => rows[count - 1]?.created_position ?? 0,
    });
    return { entries: items, total: await view.count(), ...page };
  }

  @Handles(memStats)
  async stats(call: Call<typeof memStats>): Promise<ResultOf<typeof memStats>> {
    const view = await this.table.viewFor(call, call.args);
    const [counts, newest] = await Promise.all([view.groupCounts(), view.newest(undefined, NEWEST_SHOWN)]);
    const groups = (by: GroupCount['grouping']): GroupCount[] =>
      counts.filter(({ grouping }) => grouping === by);
    const largest = (by: GroupCount['grouping']): Record<string, number> =>
      Object.fromEntries(
        groups(by)
          .slice(0, LARGEST_GROUPS)
          .map(({ name, count }) => [name, count]),
      );
    return {
      entries: groups('kind').reduce((total, { count }) => total + count, 0),
      by_kind: largest('kind'),
      by_namespace: largest('namespace'),
      by_project: largest('project'),
      by_author: largest('author'),
      newest: newest.map(({ id, title }) => ({ id, title })),
      truncated: Math.max(groups('project').length, groups('author').length) > LARGEST_GROUPS,
    };
  }

  /** Earlier versions have no table: the log holds them. */
  private async earlier(
    { caller }: Call<typeof memRead>,
    latest: EntryRow,
    version: number,
  ): Promise<EntryRow> {
    const event =
      version < latest.version
        ? await this.log.streamEvent(caller.workspace, entryStream(latest.id), version)
        : undefined;
    const row = event && isEntryEvent(event) ? rowOf(event) : undefined;
    // It may have belonged to another project then.
    if (row && !row.erased && canSee(caller, row)) return row;
    throw new MindError(
      'not_found',
      `The entry has no version ${version}. Its latest is ${latest.version}.`,
      {
        hint: 'Call mem_read without version.',
      },
    );
  }
}
