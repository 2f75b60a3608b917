import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { nameToDispatch, rewoundAt, SERVICES } from '#contracts';
import { Readiness } from '#platform/runtime';
import { Dispatcher } from './dispatcher.js';
import { hangUpOf } from './hang-up.js';
import { describeApi } from './openapi.js';
import { readJson } from './request-body.js';
import { traceIn } from './session.js';
import { Sessions } from './sessions.js';

@Controller()
export class RestController {
  private readonly openApi = describeApi();

  constructor(
    private readonly sessions: Sessions,
    private readonly dispatcher: Dispatcher,
    private readonly readiness: Readiness,
  ) {}

  @Post('v1/:operation')
  @HttpCode(200)
  async call(
    @Param('operation') name: string,
    @Req() request: FastifyRequest<{ Body?: Buffer }>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    const session = await this.sessions.open(request.headers);
    // While this stays the same, no view has changed. That spares a bridge from asking before each question.
    const codePosition = Math.max(session.head.topics.sources ?? 0, rewoundAt(session.head));
    reply.header('x-mind-code-position', codePosition);
    return this.dispatcher.dispatch(session, {
      route: 'rest',
      name: nameToDispatch(name),
      args: readJson(request.body),
      trace: traceIn(request.headers),
      signal: hangUpOf(reply),
    });
  }

  @Get('openapi.json')
  description(): object {
    return this.openApi;
  }

  @Get('healthz')
  async alive(@Res() reply: FastifyReply): Promise<void> {
    const alive = this.readiness.isAlive();
    await reply.status(alive ? 200 : 503).send({ alive });
  }

  @Get('readyz')
  async ready(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const others = SERVICES.filter((service) => service !== 'gateway');
    const report = await this.readiness.check(others, request.headers);
    await reply.status(report.ready ? 200 : 503).send(report);
  }
}
