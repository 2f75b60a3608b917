import { setTimeout as sleep } from 'node:timers/promises';
import {
  createDatabase,
  type FaultyProxy,
  Fleet,
  queryOnce,
  type Replica,
  type RunningServer,
  startEmbeddingStub,
  startNats,
  startPostgres,
  startProxy,
  startQdrantStandIn,
  startRedis,
} from '#tools/stack';
import type { Evidence, LoggedEvent } from './history.js';
import type { World } from './load/world.js';
import type { Plant } from './plants.js';

/** The system under test. */
export interface Rig {
  fleet: Fleet;
  /** The gateways to which a load balancer would send calls. */
  rotation: Set<Replica>;
  /** False while an earlier fault can still break a call. */
  isCalm(): boolean;
  readLog(world: World): Promise<Pick<Evidence, 'log' | 'head'>>;
}

/** Real servers of its own, and two replicas of each service. */
export interface ClusterRig extends Rig {
  servers: Record<'postgres' | 'nats' | 'redis', RunningServer>;
  /** Between the services and those servers. */
  networks: Record<'postgres' | 'vectors', FaultyProxy>;
  /** Straight to the server. */
  databaseUrl: string;
}

/** From the database itself, and not through the services that are under test. */
async function readLog(databaseUrl: string, { workspace }: World): ReturnType<Rig['readLog']> {
  const rows = await queryOnce<Omit<LoggedEvent, 'at'> & { at: Date; head: number }>(
    databaseUrl,
    `SELECT events.position::int, stream, stream_version, type, agent, at, data, text, head.position::int AS head
     FROM events JOIN log_heads AS head USING (workspace) WHERE workspace = $1 ORDER BY events.position`,
    [workspace],
  );
  return { log: rows.map((row) => ({ ...row, at: row.at.toISOString() })), head: rows[0]?.head ?? 0 };
}

/** What it starts, it puts on `cleanUps` at once, so that a start that fails half way leaves nothing. */
export async function startRig(
  cleanUps: (() => unknown)[],
  databaseTimeout: string,
  plant?: Plant,
): Promise<ClusterRig> {
  const kept = async <Part extends { stop(): unknown }>(starting: Promise<Part>): Promise<Part> => {
    const part = await starting;
    cleanUps.push(() => part.stop());
    return part;
  };
  const servers = {
    postgres: await kept(startPostgres()),
    nats: await kept(startNats()),
    redis: await kept(startRedis({ durable: true })),
  };
  const databaseUrl = await createDatabase(servers.postgres.url);
  const embeddings = await kept(startEmbeddingStub());
  const { MIND_QDRANT_URL, MIND_QDRANT_API_KEY } = process.env;
  const qdrant = MIND_QDRANT_URL ? { url: MIND_QDRANT_URL, requests: [] } : await kept(startQdrantStandIn());
  // The stubs would keep every request of a long run.
  const forgetting = setInterval(() => (embeddings.requests.length = qdrant.requests.length = 0), 1_000);
  cleanUps.push(() => clearInterval(forgetting));
  const networks = {
    postgres: await kept(startProxy(databaseUrl)),
    vectors: await kept(startProxy(qdrant.url)),
  };

  const settings = {
    ...embeddings.settings,
    MIND_DATABASE_URL: networks.postgres.url,
    MIND_DATABASE_TIMEOUT: databaseTimeout,
    MIND_NATS_URL: servers.nats.url,
    MIND_REDIS_URL: servers.redis.url,
    MIND_QDRANT_URL: networks.vectors.url,
    MIND_QDRANT_API_KEY,
    MIND_NIGHTLY: 'off',
    ...plant?.settings,
  };
  const fleet = await Fleet.cluster(settings, { replicas: 2 });
  cleanUps.push(() => fleet.stop('SIGKILL').then(() => fleet.remove()));
  const rig: ClusterRig = {
    fleet,
    servers,
    networks,
    databaseUrl,
    rotation: new Set(fleet.of('gateway')),
    isCalm: () => !networks.postgres.hasSilenced(),
    readLog: (world) => readLog(databaseUrl, world),
  };
  await plant?.apply?.(rig);
  return rig;
}

/** A start that fails is a finding. It is tried once more, as a supervisor would, so that the run goes on. */
export function revive(replica: Replica, mishaps: string[]): Promise<void> {
  return replica.start().catch(() => {
    mishaps.push(`${replica.service} did not start: ${replica.output.slice(0, 600)}`);
    return replica.start();
  });
}

/** Only a hang takes this long, however busy the machine is. */
const PATIENCE_MS = 120_000;

/** False if the condition has not come to hold in that time. One that throws does not hold. */
export async function eventually(condition: () => boolean | Promise<boolean>): Promise<boolean> {
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await sleep(100)) {
    if (
      await Promise.resolve()
        .then(condition)
        .catch(() => false)
    )
      return true;
  }
  return false;
}
