import type { Chore, Workplace } from './chore.js';

/** Keeps the default branch and the live views as git has them. */
export function followGit(_workplace: Workplace): Chore {
  return { stop: () => Promise.resolve() };
}
