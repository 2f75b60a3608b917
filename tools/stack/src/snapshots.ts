import { queryOnce } from './servers.js';

/** Copies a Postgres database while it is in use. `restore` puts the copy in its place, as a failover to a lagging replica would. */
export async function snapshotOf(url: string): Promise<{ restore(): Promise<void> }> {
  const name = new URL(url).pathname.slice(1);
  const copy = `${name}_snapshot`;
  const sql = (statement: string): Promise<unknown> => queryOnce(new URL('/postgres', url).href, statement);
  const whileClosed = async (...statements: string[]): Promise<void> => {
    await sql(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
    await sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`);
    for (const statement of statements) await sql(statement);
    await sql(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  };
  await whileClosed(`DROP DATABASE IF EXISTS ${copy}`, `CREATE DATABASE ${copy} TEMPLATE ${name}`);
  return {
    restore: () =>
      whileClosed(`DROP DATABASE ${name} WITH (FORCE)`, `CREATE DATABASE ${name} TEMPLATE ${copy}`),
  };
}
