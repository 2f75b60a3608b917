import { join } from 'node:path';
import { Database } from '#platform/database';
import { overwritePage } from '#tools/stack';

/** Zeroes a page that holds a live row, in the database of a solo that is stopped. `share` says how far into the table. */
export async function wipePage(home: string, table: string, share: number): Promise<void> {
  const database = await Database.open({ MIND_HOME: home });
  const [found] = await database.query<{ file: string; page: number }>(
    `SELECT pg_relation_filepath($1) AS file,
       percentile_disc($2::float) WITHIN GROUP (ORDER BY (ctid::text::point)[0]) AS page FROM ${table}`,
    [table, share],
  );
  await database.close();
  if (typeof found?.page !== 'number') throw new Error(`${table} has no rows`);
  overwritePage(join(home, 'database', found.file), found.page);
}
