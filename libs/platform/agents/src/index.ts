export * from './activity.js';
export * from './agent-cards.js';
export * from './agents.module.js';
export type { Registration } from './agent.deciders.js';
