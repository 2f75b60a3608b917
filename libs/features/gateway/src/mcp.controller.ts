import { createHash, randomUUID } from 'node:crypto';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  type AuthInfo,
  type CallToolRequestParams,
  type CallToolResult,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { All, Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  callTool,
  INSTRUCTIONS,
  isMemDoGuarded,
  isRecord,
  isTool,
  MindError,
  progressTo,
  TOOL_MODES,
  type ToolMode,
  toolResult,
  toolsFor,
  unknownOperation,
  VERSION,
} from '#contracts';
import { payerOf } from '#features/access';
import { asRefusal, Bus, Cancellations } from '#platform/bus';
import { logger } from '#platform/telemetry';
import { Dispatcher } from './dispatcher.js';
import { RateLimiter } from './rate-limiter.js';
import { readJson } from './request-body.js';
import { type Session, traceIn } from './session.js';
import { Sessions } from './sessions.js';

const CANCEL_SUBJECT = 'mind.cancel-mcp';
/** The SDK refuses a longer one. */
const LARGEST_BATCH = 100;
const SESSION_HEADER = 'mcp-session-id';

interface Visit {
  session: Session;
  mode: ToolMode;
}

/** Every client counts its requests from the start, so an id means something only beside who sent it. */
function requestName({ key, headers }: Session, requestId: unknown): string {
  const parts = [key.key_id, headers[SESSION_HEADER], headers['x-mind-agent'], requestId];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

function isMethod(message: unknown, method: string): message is { params?: { requestId?: unknown } } {
  return isRecord(message) && message.method === method;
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
  private readonly calls: Cancellations;

  constructor(
    private readonly sessions: Sessions,
    private readonly dispatcher: Dispatcher,
    private readonly limiter: RateLimiter,
    bus: Bus,
  ) {
    this.calls = new Cancellations(bus, CANCEL_SUBJECT);
  }

  @All('mcp')
  async receive(
    @Req() request: FastifyRequest<{ Body?: Buffer; Querystring: { tools?: string } }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const session = await this.sessions.open(request.headers);
    const mode = modeOf(request.query);
    const message = request.method === 'POST' ? readJson(request.body) : undefined;
    // A tool call is counted by the dispatcher, so that its refusal reaches the model as a result.
    if (!isMethod(message, 'tools/call')) this.limiter.take(payerOf(session.key));
    // A 2025 client cancels by a request of its own, which any replica may get. It repeats this id, of which nothing is stored.
    if (isMethod(message, 'initialize')) reply.raw.setHeader(SESSION_HEADER, randomUUID());
    for (const part of [message].flat().slice(0, LARGEST_BATCH)) {
      if (isMethod(part, 'notifications/cancelled'))
        this.calls.cancel(requestName(session, part.params?.requestId));
    }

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
    this.limiter.take(payerOf(key));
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
    server.setRequestHandler('tools/call', ({ params }, context) => this.answer(session, params, context));
    return server;
  }

  private async answer(
    session: Session,
    { name, arguments: args = {}, _meta }: CallToolRequestParams,
    { mcpReq }: ServerContext,
  ): Promise<CallToolResult> {
    if (!isTool(name)) {
      const { message, hint } = unknownOperation(name, 'not_found');
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${message} ${hint}`);
    }
    const trace = traceIn(_meta ?? {}) ?? traceIn(session.headers);
    const client = {
      isGuarded: () => isMemDoGuarded(session.key.role),
      onProgress: progressTo(_meta?.progressToken, mcpReq.notify),
    };
    const answer = this.calls.during(requestName(session, mcpReq.id), (cancelled) => {
      const signal = AbortSignal.any([cancelled, mcpReq.signal]);
      return callTool({ name, args }, client, (call) =>
        this.dispatcher.dispatch(session, { route: 'mcp', ...call, trace, signal }),
      );
    });
    return toolResult(await answer.catch(asRefusal));
  }
}
