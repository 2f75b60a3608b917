import type { Chore, Workplace } from './chore.js';

/** Tells the server where the agent is at work. */
export function keepPresence(_workplace: Workplace): Chore {
  return { stop: () => Promise.resolve() };
}
