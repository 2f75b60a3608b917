import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

/** The MCP SDK's own client. `negotiate` lets it move up to the current protocol revision. */
export async function connectMcp(
  url: string,
  headers: Record<string, string>,
  negotiate = true,
): Promise<Client> {
  const client = new Client(
    { name: 'fleetmind-tools', version: '1' },
    negotiate ? { versionNegotiation: { mode: 'auto' } } : {},
  );
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return client;
}
