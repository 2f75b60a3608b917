import type { MindClient } from '#client';
import type { Operation } from '#contracts';
import type { WorkingTree } from '../working-tree.js';

/** A checkout that a bridge works in. */
export interface Workplace {
  /** It has the project. It speaks as `agent`, and its calls do not count as work. */
  readonly client: MindClient;
  readonly tree: WorkingTree;
  /** `MIND_HOME`. */
  readonly home: string;
  /** The bridge's own agent, which no session under another name changes. */
  readonly agent: string | undefined;
  /** The name that the MCP client gave, once it has. */
  readonly tool: string | undefined;
  /** False for a checkout that only some calls are about, such as a subagent's worktree. */
  readonly isHome: boolean;
  /** False under `--no-sync`: nothing may be pushed unasked. */
  readonly maySync: boolean;
}

/** `exit`: the bridge ends. `leave`: it goes on, but its checkout has moved, gone or been idle, or its server has changed. */
export type StopReason = 'exit' | 'leave';

/** Work that a bridge does in the background for one checkout. */
export interface Chore {
  /** After each call about this checkout that succeeded. `args` are the operation's own, also through `mem_do`. */
  onAnswer?(operation: Operation, args: Record<string, unknown>, answer: unknown): void;
  /** A bridge that exits waits for it only briefly. */
  stop(reason: StopReason): Promise<void>;
}
