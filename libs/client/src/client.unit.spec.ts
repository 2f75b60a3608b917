import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MindClient } from './client.js';

async function clientOf(server, options) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return new MindClient({ url: `http://127.0.0.1:${server.address().port}`, key: 'key', ...options });
}

describe('a call', () => {
  it.each([
    ['closes the connection at once', () => createServer().on('connection', (socket) => socket.destroy())],
    ['redirects', () => createServer((_, response) => response.writeHead(307, { location: '/' }).end())],
    ['breaks off', () => createServer((_, response) => response.write('{', () => response.destroy()))],
  ])('is unavailable if the server %s', async (_, make) => {
    const client = await clientOf(make());
    await expect(client.call('project_list', {})).rejects.toMatchObject({ code: 'unavailable' });
  });

  it('ends with its signal', async () => {
    const calls = new AbortController();
    const client = await clientOf(
      createServer(() => calls.abort()),
      { signal: calls.signal },
    );
    await expect(client.call('project_list', {})).rejects.toMatchObject({ code: 'unavailable' });
  });
});

describe('a backup', () => {
  it('closes its connection when the caller stops reading', async () => {
    let isClosed = false;
    const server = createServer((_, response) =>
      response.on('close', () => (isClosed = true)).write('start'),
    );
    const backup = (await clientOf(server)).backup();
    await backup.next();
    await backup.return();

    await expect.poll(() => isClosed).toBe(true);
  });

  it('fails if it breaks off', async () => {
    const server = createServer((_, response) => response.write('start', () => response.destroy()));
    await expect(buffer((await clientOf(server)).backup())).rejects.toThrow('The backup broke off');
  });
});
