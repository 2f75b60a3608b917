import { type CallToolResult, type ListToolsResult, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { INSTRUCTIONS, messageOf, MindError, VERSION } from '#contracts';
import type { Bridge } from './bridge.js';

function asText(value: unknown): CallToolResult['content'] {
  return [{ type: 'text', text: JSON.stringify(value) }];
}

function asFailure(error: unknown): CallToolResult {
  const refusal =
    error instanceof MindError
      ? error
      : new MindError('unavailable', `The bridge failed: ${messageOf(error)}`);
  return { content: asText(refusal.toFailure()), isError: true };
}

export function serveBridge(bridge: Bridge, listTools: () => Promise<unknown>): void {
  serveStdio(() => {
    const server = new Server(
      { name: 'fleetmind', version: VERSION },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler('tools/list', () => listTools() as Promise<ListToolsResult>);
    server.setRequestHandler('tools/call', ({ params }) =>
      bridge
        .call(params.name, params.arguments ?? {})
        .then(
          (result) => ({ content: asText(result), structuredContent: result as Record<string, unknown> }),
          asFailure,
        ),
    );
    return server;
  });
  process.stdin.once('close', () => void bridge.close());
}
