import { join } from 'node:path';
import { Database } from '#platform/database';
import { overwritePage } from '#tools/stack';

/** Zeroes the page of one row, in the database of a solo that is stopped. A `share` of 0 is the oldest row, and 1 the newest. */
export async function wipePage(home: string, table: string, share: number): Promise<void> {
  const database = await Database.open({ MIND_HOME: home });
  const [found] = await database.query<{ file: string; page: number }>(
    `SELECT pg_relation_filepath($1) AS file, (ctid::text::point)[0] AS page FROM ${table}
     ORDER BY xmin::text::bigint, ctid OFFSET floor($2::float * (SELECT count(*) - 1 FROM ${table})) LIMIT 1`,
    [table, share],
  );
  await database.close();
  if (!found) throw new Error(`${table} has no rows`);
  overwritePage(join(home, 'database', found.file), found.page);
}
