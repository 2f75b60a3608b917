import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  type AuthInfo,
  type CallToolRequestParams,
  type CallToolResult,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from '@modelcontextprotocol/server';
import { All, Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { INSTRUCTIONS, isRecord, MindError, TOOL_MODES, type ToolMode, VERSION } from '#contracts';
import { asRefusal } from '#platform/bus';
import { logger } from '#platform/telemetry';
import { Dispatcher, isCallable } from './dispatcher.js';
import { toolsFor } from './mcp-tools.js';
import { unknownOperation } from './operation-names.js';
import { RateLimiter } from './rate-limiter.js';
import { readJson } from './request-body.js';
import { type Session, traceIn } from './session.js';
import { Sessions } from './sessions.js';

interface Visit {
  session: Session;
  mode: ToolMode;
}

function modeOf({ tools = 'core' }: { tools?: string }): ToolMode {
  const mode = TOOL_MODES.find((known) => known === tools);
  if (!mode) throw new MindError('invalid', `tools must be one of ${TOOL_MODES.join(', ')}.`);
  return mode;
}

/** Stateless Streamable HTTP, for the current protocol revision and the 2025 ones. */
@Controller()
export class McpController {
  private readonly handler = createMcpHandler(
    ({ authInfo }) => this.serverFor(authInfo?.extra?.visit as Visit),
    {
      // The SDK's messages quote what the client sent, which is told of its mistake anyway.
      onerror: (error) => logger.debug({ kind: error.name }, 'an MCP request was refused'),
    },
  );
  private readonly serve = toNodeHandler(this.handler);

  constructor(
    private readonly sessions: Sessions,
    private readonly dispatcher: Dispatcher,
    private readonly limiter: RateLimiter,
  ) {}

  @All('mcp')
  async receive(
    @Req() request: FastifyRequest<{ Body?: Buffer; Querystring: { tools?: string } }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const session = await this.sessions.open(request.headers);
    const mode = modeOf(request.query);
    const message = request.method === 'POST' ? readJson(request.body) : undefined;
    // A tool call is counted by the dispatcher, so that its refusal reaches the model as a result.
    if (!isRecord(message) || message.method !== 'tools/call') this.limiter.take(session.key.key_id);

    const auth: AuthInfo = {
      token: '',
      clientId: session.key.key_id,
      scopes: [],
      extra: { visit: { session, mode } },
    };
    reply.hijack();
    await this.serve(Object.assign(request.raw, { auth }), reply.raw, message);
  }

  /** What `tools/list` answers, for the stdio bridge. */
  @Get('v1/tools')
  async tools(@Req() request: FastifyRequest<{ Querystring: { tools?: string } }>): Promise<object> {
    const { key } = await this.sessions.open(request.headers);
    this.limiter.take(key.key_id);
    return { tools: toolsFor(modeOf(request.query), key.role) };
  }

  /** Ends the streams that clients hold open. */
  close(): Promise<void> {
    return this.handler.close();
  }

  private serverFor({ session, mode }: Visit): Server {
    const server = new Server(
      { name: 'fleetmind', version: VERSION },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler('tools/list', () => ({ tools: toolsFor(mode, session.key.role) }));
    server.setRequestHandler('tools/call', ({ params }) => this.callTool(session, params));
    return server;
  }

  /** Clients show the model either the text or the structure, never both, so each is complete. */
  private async callTool(
    session: Session,
    { name, arguments: args, _meta }: CallToolRequestParams,
  ): Promise<CallToolResult> {
    if (!isCallable(name)) {
      const { message, hint } = unknownOperation(name, 'not_found');
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${message} ${hint}`);
    }
    try {
      const trace = traceIn(_meta ?? {}) ?? traceIn(session.headers);
      const result = await this.dispatcher.dispatch(session, { route: 'mcp', name, args, trace });
      return { content: [{ type: 'text', text: JSON.stringify(result) }], structuredContent: result };
    } catch (error) {
      return {
        content: [{ type: 'text', text: JSON.stringify(asRefusal(error).toFailure()) }],
        isError: true,
      };
    }
  }
}
