import { Module } from '@nestjs/common';
import { Activity } from './activity.js';
import { AgentCards } from './agent-cards.js';

@Module({ providers: [Activity, AgentCards], exports: [Activity, AgentCards] })
export class AgentsModule {}
