export * from './activity.js';
export * from './agent-cards.js';
export * from './agent-project.js';
export * from './agent-sessions.js';
export * from './agents.module.js';
export * from './presence.js';
export * from './presences.js';
export * from './session-uses.js';
export type { Registration } from './agent.deciders.js';
