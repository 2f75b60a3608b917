import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { plainFolder, startHttpStub } from '#tools/testing';
import { ownFleet, run, user } from './harness.js';
import { mcpClient } from './mcp-clients.js';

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
