import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { ReadinessReport } from './readiness.js';

/** `/healthz` and `/readyz` for a service that has no other HTTP. */
export async function serveProbes(
  host: string,
  port: number,
  check: (headers: IncomingHttpHeaders) => Promise<ReadinessReport>,
): Promise<Server> {
  const server = createServer((request, response) => {
    const answer = (status: number, body: object): void => {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    };
    if (request.url === '/healthz') answer(200, { alive: true });
    else if (request.url === '/readyz')
      void check(request.headers).then((report) => answer(report.ready ? 200 : 503, report));
    else
      answer(404, { error: { code: 'not_found', message: 'This port serves only /healthz and /readyz.' } });
  });
  await once(server.listen(port, host), 'listening');
  return server;
}
