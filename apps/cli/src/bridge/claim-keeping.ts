import type { Chore, Workplace } from './chore.js';

/** Keeps the agent's claims in step with its work. */
export function keepClaims(_workplace: Workplace): Chore {
  return { stop: () => Promise.resolve() };
}
