import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** A loopback server that records its requests. `answer` returns `{status?, headers?, body?}`. */
export async function startHttpStub(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming).catch(() => '');
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      raw,
      body: raw && JSON.parse(raw),
    };
    requests.push(request);
    const { status = 200, headers = {}, body = {} } = (await answer(request)) ?? {};
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    stop: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}
