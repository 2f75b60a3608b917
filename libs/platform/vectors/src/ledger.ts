import { randomUUID } from 'node:crypto';
import { type Database, prepared } from '#platform/database';
import type { Space, VectorStore } from './vector-store.js';

/** Hosted models are not quite deterministic; different models are nowhere near this. */
const SAME_MODEL = 0.99;
const SPACE_LOCK = 7412;
const LEASE = '10 seconds';
/** Longer than a rolling restart, during which replicas may use different models. */
const ABANDONED = '1 hour';

/** Changes with each way of going back in time: a failover or a restart, a copy put in place, tables restored from a dump. */
const SERVER = `concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
  (SELECT oid FROM pg_database WHERE datname = current_database()), to_regclass('vector_checkpoints')::oid)`;
const FIELDS = `position, refused, run, swept, issued_mark AS "issuedMark", confirmed_mark AS "confirmedMark", ${SERVER} AS server`;
const ROW = 'space = $1 AND workspace = $2';
const FROM_THE_START = 'position = 0, refused = 0, swept = 0, run = gen_random_uuid()';

const CHECKPOINT = prepared(`SELECT ${FIELDS} FROM vector_checkpoints WHERE ${ROW}`);

export interface Progress {
  /** Every document changed up to this log position has been embedded. */
  position: number;
  refused: number;
}

export interface Checkpoint extends Progress {
  /** Changes when the workspace is embedded anew, or has vectors erased. */
  run: string;
  /** Names the database server that this was read from. */
  server: string;
  /** Every document removed up to this position has lost its vectors, though no model was at work. */
  swept: number;
  issuedMark: number;
  confirmedMark: number;
}

const NOT_BEGUN: Checkpoint = {
  position: 0,
  refused: 0,
  run: '',
  server: '',
  swept: 0,
  issuedMark: 0,
  confirmedMark: 0,
};

function cosine(a: number[], b: number[]): number {
  return a.reduce((sum, value, i) => sum + value * (b[i] ?? 0), 0) / Math.hypot(...a) / Math.hypot(...b);
}

/** Postgres's record of which spaces a corpus has in the store, and how far each workspace is embedded in them. */
export class Ledger {
  private readonly worker = randomUUID();

  constructor(
    private readonly database: Database,
    private readonly store: VectorStore,
    private readonly corpus: string,
  ) {}

  /** A model is known by its name and by its vector for a fixed text, which exposes one swapped behind a name. */
  async spaceFor(model: string, probe: number[]): Promise<Space> {
    const prefix = await this.prefix();
    const id = await this.database.transaction(async (sql) => {
      await sql.query('SELECT pg_advisory_xact_lock($1)', [SPACE_LOCK]);
      const identity = [this.corpus, this.store.name, model];
      const known = await sql.query<{ id: string; probe: number[] }>(
        'SELECT id, probe FROM vector_spaces WHERE corpus = $1 AND store = $2 AND model = $3',
        identity,
      );
      const same = known.find(
        (space) => space.probe.length === probe.length && cosine(space.probe, probe) > SAME_MODEL,
      );
      const chosen = same?.id ?? prefix + randomUUID().slice(prefix.length);
      await sql.query(
        `INSERT INTO vector_spaces (corpus, store, model, id, probe) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET used_at = now()`,
        [...identity, chosen, probe.map(Math.fround)],
      );
      return chosen;
    });
    const space = { id, dimension: probe.length };
    await this.prepare(space);
    return space;
  }

  /** Makes a space ready for use. If the store has no trace of it, all that was embedded is embedded again. */
  async prepare(space: Space): Promise<void> {
    const isEmpty = await this.store.prepare(space);
    if (!isEmpty) return;
    await this.database.query(
      `UPDATE vector_checkpoints SET ${FROM_THE_START} WHERE space = $1 AND position > 0`,
      [space.id],
    );
  }

  async dropAbandonedSpaces(): Promise<void> {
    const spaces = await this.database.query<Space>(
      `SELECT id, cardinality(probe) AS dimension FROM vector_spaces
       WHERE corpus = $1 AND store = $2 AND used_at < now() - interval '${ABANDONED}'`,
      [this.corpus, this.store.name],
    );
    for (const space of spaces) {
      await this.store.drop(space);
      await this.database.query('DELETE FROM vector_spaces WHERE id = $1', [space.id]);
    }
  }

  /** Those that the store got from this database, in a part of its history that was lost. */
  async dropForgottenSpaces(): Promise<void> {
    // The store is asked first, since a new space is recorded here before it is made there.
    const stored = await this.store.spaceIds?.();
    if (!stored) return;
    const forgotten = await this.database.query<{ id: string }>(
      `SELECT stored.id FROM unnest($1::text[]) AS stored (id), vector_owner
       WHERE starts_with(stored.id, prefix) AND stored.id NOT IN (SELECT id::text FROM vector_spaces)`,
      [stored],
    );
    for (const space of forgotten) await this.store.drop(space);
  }

  spaces(): Promise<Space[]> {
    return this.database.query(
      'SELECT id, cardinality(probe) AS dimension FROM vector_spaces WHERE corpus = $1 AND store = $2',
      [this.corpus, this.store.name],
    );
  }

  async checkpoint(space: Space, workspace: string): Promise<Checkpoint> {
    const [checkpoint] = await this.database.query<Checkpoint>(CHECKPOINT, [space.id, workspace]);
    return checkpoint ?? NOT_BEGUN;
  }

  /** By workspace. */
  async checkpoints(space: Space): Promise<Map<string, Checkpoint>> {
    const rows = await this.database.query<Checkpoint & { workspace: string }>(
      `SELECT workspace, ${FIELDS} FROM vector_checkpoints WHERE space = $1`,
      [space.id],
    );
    return new Map(rows.map((row) => [row.workspace, row]));
  }

  async server(): Promise<string> {
    const [row] = await this.database.query<{ server: string }>(`SELECT ${SERVER} AS server`);
    return row?.server ?? '';
  }

  /** The checkpoint to go on from, or nothing while another replica is at it. A lost lease only repeats work. */
  async lease(space: Space, workspace: string): Promise<Checkpoint | undefined> {
    const [leased] = await this.database.query<Checkpoint>(
      `INSERT INTO vector_checkpoints AS held (space, workspace, worker, leased_until)
       VALUES ($1, $2, $3, now() + interval '${LEASE}')
       ON CONFLICT (space, workspace) DO UPDATE SET worker = $3, leased_until = excluded.leased_until
       WHERE held.worker = $3 OR held.leased_until < now()
       RETURNING ${FIELDS}`,
      [space.id, workspace, this.worker],
    );
    return leased;
  }

  async release(space: Space, workspace: string): Promise<void> {
    await this.database.query(
      `UPDATE vector_checkpoints SET leased_until = '-infinity' WHERE ${ROW} AND worker = $3`,
      [space.id, workspace, this.worker],
    );
  }

  /** False, with nothing done, if the checkpoint is no longer the one that was leased. */
  async advance(space: Space, workspace: string, leased: Checkpoint, done: Progress): Promise<boolean> {
    const moved = await this.database.query(
      `UPDATE vector_checkpoints SET position = $3, refused = refused + $4
       WHERE ${ROW} AND position = $5 AND run = $6 AND ${SERVER} = $7 RETURNING 1`,
      [space.id, workspace, done.position, done.refused, leased.position, leased.run, leased.server],
    );
    return moved.length > 0;
  }

  /** Voids whatever was read or copied under the run before. The position stays. */
  async newRun(space: Space, workspace: string): Promise<Checkpoint> {
    const [checkpoint] = await this.database.query<Checkpoint>(
      `INSERT INTO vector_checkpoints (space, workspace) VALUES ($1, $2)
       ON CONFLICT (space, workspace) DO UPDATE SET run = excluded.run RETURNING ${FIELDS}`,
      [space.id, workspace],
    );
    return checkpoint ?? NOT_BEGUN;
  }

  async issueMark(space: Space, workspace: string, server: string): Promise<number> {
    const [issued] = await this.database.query<{ mark: number }>(
      `UPDATE vector_checkpoints SET issued_mark = issued_mark + 1
       WHERE ${ROW} AND ${SERVER} = $3 RETURNING issued_mark AS mark`,
      [space.id, workspace, server],
    );
    if (!issued) throw new Error('the database restarted or failed over during a write of vectors');
    return issued.mark;
  }

  async confirmMark(space: Space, workspace: string, mark: number): Promise<void> {
    await this.database.query(
      `UPDATE vector_checkpoints SET confirmed_mark = greatest(confirmed_mark, $3) WHERE ${ROW}`,
      [space.id, workspace, mark],
    );
  }

  async noteSwept(space: Space, workspace: string, position: number): Promise<void> {
    await this.database.query(`UPDATE vector_checkpoints SET swept = $3 WHERE ${ROW}`, [
      space.id,
      workspace,
      position,
    ]);
  }

  /** The store has deleted the workspace's vectors and marks. */
  async noteCleared(space: Space, workspace: string): Promise<void> {
    await this.database.query(
      `UPDATE vector_checkpoints SET ${FROM_THE_START}, confirmed_mark = 0 WHERE ${ROW}`,
      [space.id, workspace],
    );
  }

  /**
   * Has the workspace's vectors in all other stores deleted as soon as those are in use again, by confirming a mark that
   * they lack. False if there are none.
   */
  async distrustStoresBut(stores: string[], workspace: string): Promise<boolean> {
    const distrusted = await this.database.query(
      `UPDATE vector_checkpoints SET issued_mark = issued_mark + 1, confirmed_mark = issued_mark + 1
       WHERE workspace = $1 AND space IN (SELECT id FROM vector_spaces WHERE corpus = $2 AND store <> ALL ($3))
       RETURNING 1`,
      [workspace, this.corpus, stores],
    );
    return distrusted.length > 0;
  }

  async reset(workspace: string, reach?: 'every corpus'): Promise<void> {
    await this.database.query(
      `UPDATE vector_checkpoints SET ${FROM_THE_START}
       WHERE workspace = $1 AND space IN (SELECT id FROM vector_spaces WHERE corpus = $2 OR $3)`,
      [workspace, this.corpus, Boolean(reach)],
    );
  }

  private async prefix(): Promise<string> {
    const [owner] = await this.database.query<{ prefix: string }>('SELECT prefix FROM vector_owner');
    return owner?.prefix ?? '';
  }
}
