import { Module } from '@nestjs/common';
import { AccessModule } from '#features/access';
import { Dispatcher } from './dispatcher.js';
import { EventFeed } from './event-feed.js';
import { FeedController } from './feed.controller.js';
import { HealthHandler } from './health.handler.js';
import { McpController } from './mcp.controller.js';
import { RateLimiter } from './rate-limiter.js';
import { RestController } from './rest.controller.js';
import { Sessions } from './sessions.js';

@Module({
  imports: [AccessModule],
  controllers: [FeedController, McpController, RestController],
  providers: [Dispatcher, EventFeed, HealthHandler, RateLimiter, Sessions],
})
export class GatewayModule {}
