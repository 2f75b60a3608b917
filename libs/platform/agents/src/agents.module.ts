import { Module } from '@nestjs/common';
import { Activity } from './activity.js';
import { AgentCards } from './agent-cards.js';
import { AgentSessions } from './agent-sessions.js';
import { Presences } from './presences.js';
import { SessionUses } from './session-uses.js';

const PROVIDERS = [Activity, AgentCards, AgentSessions, Presences, SessionUses];

@Module({ providers: PROVIDERS, exports: PROVIDERS })
export class AgentsModule {}
