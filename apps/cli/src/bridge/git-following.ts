import { existsSync } from 'node:fs';
import { messageOf } from '#contracts';
import { VANISHED_MS } from '../following/reports.js';
import { printable } from '../terminal/printable.js';
import type { Chore, Workplace } from './chore.js';

const POLL_MS = 1_000;
const RETRY_MS = 10_000;

/** Keeps the default branch and the live views as git has them. */
export function followGit({ tree, maySync }: Pick<Workplace, 'tree' | 'maySync'>): Chore {
  let timer: NodeJS.Timeout | undefined;
  let isStopped = !maySync;
  let lastProblem: string | undefined;

  /** Returns how long to wait for the next look. */
  async function look(): Promise<number> {
    try {
      await tree.followGit();
      lastProblem = undefined;
      return POLL_MS;
    } catch (error) {
      const problem = messageOf(error);
      if (problem !== lastProblem) console.error(printable(`Git is not being followed: ${problem}`));
      lastProblem = problem;
      return RETRY_MS;
    }
  }

  function lookIn(ms: number): void {
    if (!isStopped) timer = setTimeout(() => void look().then(lookIn), ms).unref();
  }

  lookIn(POLL_MS);
  return {
    async stop(reason) {
      const wasRunning = !isStopped;
      isStopped = true;
      clearTimeout(timer);
      // An agent's last act is often to push, or to remove its worktree.
      if (wasRunning) await look();
      // A folder that has vanished is reported at a second look, and this may be its repository's last bridge.
      const hasVanished = wasRunning && reason === 'leave' && !existsSync(tree.checkout.root);
      if (hasVanished) setTimeout(() => void look(), VANISHED_MS + POLL_MS).unref();
    },
  };
}
