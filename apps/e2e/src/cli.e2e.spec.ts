import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { plainFolder, startHttpStub } from '#tools/testing';
import { ownFleet, run, sharedFleet, TOPOLOGIES, user } from './harness.js';
import { mcpClient } from './mcp-clients.js';

describe.each(TOPOLOGIES)('mind against %s', (topology) => {
  const shared = sharedFleet(topology);
  // Solo is found through its folder alone.
  const env = () => ({
    MIND_HOME: shared.fleet.home,
    ...(topology === 'cluster' && { MIND_URL: shared.fleet.url, MIND_KEY: shared.fleet.operatorKey }),
  });
  const mind = (args, input, more) => run({ ...env(), ...more }, args, input);
  const json = async (args, ...rest) => JSON.parse((await mind([...args, '--json'], ...rest)).stdout);

  it('records from arguments, a file and standard input, then searches and gets', async () => {
    const file = join(shared.fleet.home, 'entry.md');
    writeFileSync(file, '\uFEFF# Cache keys\r\nThey expire hourly.\r\n');
    const { id } = await json(['record', '--file', file, '--tags', 'cache,ttl'], '', { MIND_AGENT: 'ada' });
    expect((await mind(['record', 'queue', 'limit', 'is', '40'])).stdout).toMatch(
      /^Recorded ent_\w+ in shared\n$/,
    );
    expect((await mind(['record'], 'queue limit is 40\n')).stdout).toMatch(/^Already recorded as ent_/);

    expect((await mind(['search', 'expire', 'hourly', '-n', '1'])).stdout).toContain(
      `${id}  Cache keys\n  note · shared · by ada`,
    );
    expect((await json(['search', 'cache queue', '--tags', 'ttl'])).results).toMatchObject([{ id }]);
    expect((await mind(['get', id])).stdout).toContain('tags: cache, ttl\n\n# Cache keys');
    expect((await mind(['get', id, '--raw'])).stdout).toBe('# Cache keys\nThey expire hourly.\n');
    expect(await json(['call', 'update', JSON.stringify({ id, content: 'Daily.' })])).toEqual({
      id,
      version: 2,
    });
    expect(await json(['get', id, '--at-version', '1'])).toMatchObject({
      title: 'Cache keys',
      latest_version: 2,
    });
  });

  it('creates, lists and revokes keys', async () => {
    const { key, key_id } = await json([
      'key',
      'create',
      '--name',
      'ci',
      '--role',
      'reader',
      '--agents',
      'ci-*',
      '--expires-in',
      '30d',
    ]);
    expect((await mind(['key', 'list'])).stdout).toMatch(
      new RegExp(`${key_id} +ci +reader +ci-\\* +\\* +active +2\\d+-`),
    );
    expect(await mind(['record', 'x'], '', { MIND_KEY: key })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^forbidden: mem_add needs the role agent/),
    });
    await mind(['key', 'revoke', key_id]);
    expect((await json(['search', 'x'], '', { MIND_KEY: key })).error.code).toBe('unauthenticated');
  });

  it('says why a file cannot be recorded', async () => {
    expect(await mind(['record', '--file', 'missing.md'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('missing.md cannot be read'),
    });
    expect(await mind(['record'], Buffer.from('café', 'latin1'))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is not UTF-8 text'),
    });
  });
});

describe('mind serve', () => {
  it("prints a line that connects a client with an agent's key, on the first start only", async () => {
    const fleet = await ownFleet('solo', {}, { fromNothing: true });
    const [solo] = fleet.replicas;
    const [, url, key] = /claude mcp add .* (http\S+)\/mcp --header "Authorization: Bearer (\S+)"/.exec(
      solo.output,
    );
    const client = await mcpClient('SDK v1', { url, key });
    expect(await client.use('mem_add', { content: 'hello', agent_id: 'anyone' })).toMatchObject({
      created: true,
    });
    expect((await client.use('key_list', {})).error.code).toBe('forbidden');
    expect(solo.output).not.toContain(fleet.operatorKey);
    expect(statSync(join(fleet.home, 'admin.key')).mode & 0o777).toBe(0o600);

    await fleet.stop();
    await fleet.start({ MIND_ADMIN_KEY: 'a-new-operator-key' });
    expect(solo.output).not.toContain('Bearer');
    expect((await user(url, fleet.operatorKey).refusal('health')).message).toBe('This key is revoked.');
    expect((await user(url, 'a-new-operator-key').call('mem_stats')).entries).toBe(1);

    await fleet.stop();
    await fleet.start({ MIND_ADMIN_KEY: undefined });
    expect((await user(url, fleet.operatorKey).refusal('health')).message).toBe('This key is revoked.');
  });

  it.each([
    [['serve'], { MIND_PORT: 'http' }, 'MIND_PORT must be a whole number from 0 to 65535.\n'],
    [
      ['serve', 'memory'],
      {},
      'A service on its own needs MIND_DATABASE_URL and MIND_NATS_URL. `mind serve` needs neither.\n',
    ],
  ])('%j refuses to start with %j', async (args, env, stderr) => {
    expect(await run(env, args)).toMatchObject({ code: 1, stderr });
  });

  it('never sends the local operator key to another server', async () => {
    const home = plainFolder({ 'admin.key': 'a-local-operator-key', url: 'http://127.0.0.1:7411' }).root;
    const other = await startHttpStub(() => ({}));
    onTestFinished(other.stop);
    expect((await run({ MIND_HOME: home, MIND_URL: other.url }, ['search', 'x'])).stderr).toContain(
      `There is no key for ${other.url}`,
    );
    expect(other.requests).toEqual([]);
  });
});
