import { startNats, startPostgres, startRedis } from '#tools/stack';

/** Starts the real servers. If one cannot be had, the run fails: the cluster is never skipped. */
export default async function setup({ provide }) {
  const [postgres, nats, redis] = [await startPostgres(), await startNats(), await startRedis()];
  provide('postgresUrl', postgres.url);
  provide('natsUrl', nats.url);
  provide('redisUrl', redis.url);
  console.log(
    process.env.MIND_QDRANT_URL
      ? 'Qdrant: the server of MIND_QDRANT_URL, for the vector contract and the cluster.'
      : 'Qdrant: MIND_QDRANT_URL is not set, so its adapter runs against a stand-in and the cluster on pgvector.',
  );
  return () => Promise.all([postgres.stop(), nats.stop(), redis.stop()]);
}
