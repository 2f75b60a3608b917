import { Module } from '@nestjs/common';
import { AgentsModule } from '#platform/agents';
import { BriefHandler } from './brief.handler.js';
import { CurrentTasks } from './current-tasks.js';
import { HintsHandler } from './hints.handler.js';

@Module({ imports: [AgentsModule], providers: [BriefHandler, CurrentTasks, HintsHandler] })
export class BriefingModule {}
