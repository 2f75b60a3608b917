import { queryOnce, type Settings } from '#tools/stack';
import type { ClusterRig } from './rig.js';

/** A bug that is put into the running system from outside, to show that the checker sees it. */
export interface Plant {
  settings?: Settings;
  apply?(rig: ClusterRig): Promise<unknown>;
}

/** A trigger that drops some of a table's writes, and says nothing. */
function dropping(writes: string, condition: string): Plant {
  const sql = `CREATE FUNCTION drop_write() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER planted BEFORE ${writes} FOR EACH ROW WHEN (${condition}) EXECUTE FUNCTION drop_write()`;
  return { apply: ({ databaseUrl }) => queryOnce(databaseUrl, sql) };
}

/** Changes the services' code as Node loads it. The build on disk stays as it is. */
function patching(original: string, replacement: string): Plant {
  const asModule = (code: string): string => `data:text/javascript,${encodeURIComponent(code)}`;
  const hooks = `export async function load(url, context, next) {
    const loaded = await next(url, context);
    if (!url.includes('/bundle/')) return loaded;
    return { ...loaded, source: String(loaded.source).replace(${JSON.stringify(original)}, ${JSON.stringify(replacement)}) };
  }`;
  const preload = `import { register } from 'node:module'; register(${JSON.stringify(asModule(hooks))});`;
  return { settings: { NODE_OPTIONS: `--import=${asModule(preload)}` } };
}

export const PLANTS: Record<string, Plant> = {
  /** A command's record is not kept, so a retry is applied again. */
  'forgotten-commands': dropping('INSERT ON commands', 'true'),
  /** The live entries table misses each entry's second version. */
  'lossy-projection': dropping('UPDATE ON memory_entries', 'NEW.generation = 0 AND NEW.version = 2'),
  /** The decider overlooks a claim's rivals. */
  'double-claims': patching('if (winner) return held(winner, claim);', ''),
  /** Solo's database never flushes, which only a power cut can show. */
  'no-flushing': patching('wal_sync_method=fsync', 'fsync=off'),
  /** Postgres acknowledges a commit before it has written it, which only a crash can show. */
  'early-commits': {
    apply: async ({ databaseUrl }) => {
      for (const setting of [
        'synchronous_commit = off',
        "wal_writer_delay = '10s'",
        'bgwriter_lru_maxpages = 0',
      ])
        await queryOnce(databaseUrl, `ALTER SYSTEM SET ${setting}`);
      await queryOnce(databaseUrl, 'SELECT pg_reload_conf()');
    },
  },
};
