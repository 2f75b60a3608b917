import { MindError } from '#contracts';
import { queryOnce, snapshotOf } from '#tools/stack';
import type { Draw, Stage } from './faults.js';
import { PROJECT } from './load/world.js';
import { expectLimitedService, expectService } from './refusals.js';
import { type ClusterRig, eventually } from './rig.js';

// What Postgres raises when a table cannot grow. A real full disk would need a mount.
const FILL = `
  CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN RAISE 'could not extend file: No space left on device' USING ERRCODE = 'disk_full'; END $$;
  CREATE TRIGGER no_room BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION no_room()`;

/** For the whole server, and so for the connections that are open. */
async function setReadOnly({ databaseUrl }: ClusterRig, value: 'on' | 'off'): Promise<void> {
  await queryOnce(databaseUrl, `ALTER SYSTEM SET default_transaction_read_only = ${value}`);
  await queryOnce(databaseUrl, 'SELECT pg_reload_conf()');
  await eventually(async () => {
    const [row] = await queryOnce<{ transaction_read_only: string }>(
      databaseUrl,
      'SHOW transaction_read_only',
    );
    return row?.transaction_read_only === value;
  });
}

/** The code of a refusal, or `taken`. Calls that lost their connection are made again. */
async function outcomeOf(call: () => Promise<unknown>): Promise<string> {
  let outcome = 'unavailable';
  await eventually(async () => {
    outcome = await call().then(
      () => 'taken',
      (error: unknown) => (error instanceof MindError ? error.code : 'unavailable'),
    );
    return outcome !== 'unavailable';
  });
  return outcome;
}

/**
 * A failover to a replica that lacks the last writes. Those are lost by nobody's fault, so they are not the agents', whose
 * history is checked. The agents then carry the log past its old position, and every fold and index must follow.
 */
async function rewind({ admin, databaseUrl, fleet, mishaps }: Stage<ClusterRig>): Promise<void> {
  const everywhere = fleet.of('gateway').map(({ url }) => admin.with({ url }));
  const kept = await admin.call('key_create', { name: 'kept' });
  const snapshot = await snapshotOf(databaseUrl);
  await eventually(async () =>
    (await Promise.all(fleet.replicas.map((one) => one.isReady()))).every(Boolean),
  );

  const claim = { name: `rewound ${kept.key_id}`, project: PROJECT, ttl_seconds: 600 };
  const lostKey = await admin.call('key_create', { name: 'lost' });
  const lostClaim = await admin.call('lock_create', { ...claim, agent_id: 'first' });
  const lostEntry = await admin.call('mem_add', { content: `A lost quagga ${kept.key_id}`, new: true });
  for (const client of everywhere) {
    await client.with({ key: lostKey.key }).call('mem_search', { query: 'quagga' });
    await client.call('lock_list', {});
  }
  await snapshot.restore();

  const expect = async (what: string, wanted: string, call: () => Promise<unknown>): Promise<void> => {
    const outcome = await outcomeOf(call);
    if (outcome !== wanted) mishaps.push(`after a rewind, ${what} was ${outcome}, not ${wanted}`);
  };
  await expect('a revocation', 'taken', () => admin.call('key_revoke', { key_id: kept.key_id }));
  await expect('a claim whose holder was lost', 'taken', async () => {
    const { fence } = await admin.call('lock_create', { ...claim, agent_id: 'second' });
    if (fence <= lostClaim.fence)
      mishaps.push(`after a rewind, the fence ${fence} followed ${lostClaim.fence}`);
  });
  for (const client of everywhere) {
    for (const [name, { key }] of Object.entries({ 'a revoked key': kept, 'a lost key': lostKey }))
      await expect(name, 'unauthenticated', () => client.with({ key }).call('health', {}));
    await expect('a lost entry', 'not_found', () => client.call('mem_read', { id: lostEntry.id }));
    await expect('a rival claim', 'conflict', () =>
      client.call('lock_create', { ...claim, agent_id: 'third' }),
    );
  }
}

export const OF_THE_DATABASE: Record<string, Draw<ClusterRig>> = {
  'postgres-full': () => ({
    lastsMs: 500,
    inject: async (stage) => {
      await queryOnce(stage.databaseUrl, FILL);
      await expectLimitedService(stage, 'full');
    },
    heal: async (stage) => {
      await queryOnce(stage.databaseUrl, 'DROP FUNCTION no_room CASCADE');
      await expectService(stage);
    },
  }),
  'postgres-read-only': () => ({
    lastsMs: 500,
    inject: async (stage) => {
      await setReadOnly(stage, 'on');
      await expectLimitedService(stage, 'read_only');
    },
    heal: async (stage) => {
      await setReadOnly(stage, 'off');
      await expectService(stage);
    },
  }),
  'postgres-rewind': () => ({ lastsMs: 0, inject: (stage) => stage.whileAgentsWait(() => rewind(stage)) }),
};
