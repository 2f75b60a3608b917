import { logger } from '#platform/telemetry';
import type { Checkpoint, Ledger } from './ledger.js';
import type { Marks, Space, VectorStore } from './vector-store.js';

function agree(checkpoint: Checkpoint | undefined, mark = 0): boolean {
  const { confirmedMark = 0, issuedMark = 0 } = checkpoint ?? {};
  return confirmedMark <= mark && mark <= issuedMark;
}

/**
 * Keeps a store that lies outside the database in agreement with it, though either may go back in time.
 *
 * Each write is framed by two marks: rising numbers that the ledger issues and the store keeps. A store with a mark that
 * was never issued has writes that the database lost. One without the last confirmed mark has lost writes itself.
 * Either way, the workspace's vectors are deleted and made again.
 */
export class StoreGuard {
  private readonly restarts = new Map<string, Promise<void>>();

  constructor(
    private readonly store: VectorStore,
    private readonly ledger: Ledger,
    private readonly onRestart: (workspace: string) => void,
  ) {}

  /** `server` is the database server from which the change was read. After a failover, the change is refused. */
  async write(space: Space, workspace: string, server: string, change: () => Promise<void>): Promise<void> {
    const { marks } = this.store;
    if (!marks) return change();
    await this.check(space, workspace);
    await this.mark(marks, space, workspace, server);
    await change();
    const closing = await this.mark(marks, space, workspace, server);
    await this.ledger.confirmMark(space, workspace, closing);
  }

  async check(space: Space, workspace: string): Promise<void> {
    const { marks } = this.store;
    if (!marks) return;
    const checkpoint = await this.ledger.checkpoint(space, workspace);
    const latest = await marks.latest(space, workspace);
    if (!agree(checkpoint, latest.get(workspace))) await this.lookAgain(marks, space, workspace);
  }

  /** Also of workspaces that only the store remembers. */
  async checkAll(space: Space): Promise<void> {
    const { marks } = this.store;
    if (!marks) return;
    await this.ledger.prepare(space);
    const checkpoints = await this.ledger.checkpoints(space);
    const latest = await marks.latest(space);
    for (const workspace of new Set([...checkpoints.keys(), ...latest.keys()])) {
      const checkpoint = checkpoints.get(workspace);
      if (!agree(checkpoint, latest.get(workspace))) await this.lookAgain(marks, space, workspace);
      // What was embedded before there were marks gets its first, or a loss of it would go unseen.
      if (checkpoint && checkpoint.position > 0 && checkpoint.issuedMark === 0)
        await this.write(space, workspace, checkpoint.server, () => Promise.resolve());
    }
  }

  /** Deletes a workspace's vectors, so that all of it is embedded again. */
  restart(space: Space, workspace: string): Promise<void> {
    const key = `${space.id}\n${workspace}`;
    const restart =
      this.restarts.get(key) ?? this.clear(space, workspace).finally(() => this.restarts.delete(key));
    this.restarts.set(key, restart);
    return restart;
  }

  /** Other replicas write meanwhile, and a restart is costly. So what looks wrong is read again, with care. */
  private async lookAgain(marks: Marks, space: Space, workspace: string): Promise<void> {
    const before = await this.ledger.checkpoint(space, workspace);
    const mark = (await marks.latest(space, workspace)).get(workspace) ?? 0;
    const after = await this.ledger.checkpoint(space, workspace);
    const hasLostWrites = mark < Math.min(before.confirmedMark, after.confirmedMark);
    const hasUnknownWrites = mark > after.issuedMark;
    if (hasLostWrites || hasUnknownWrites) await this.restart(space, workspace);
  }

  private async mark(marks: Marks, space: Space, workspace: string, server: string): Promise<number> {
    const mark = await this.ledger.issueMark(space, workspace, server);
    await marks.put(space, workspace, mark);
    return mark;
  }

  /** The store comes first: its marks go with its vectors, so a crash in between leaves a disagreement to be found. */
  private async clear(space: Space, workspace: string): Promise<void> {
    logger.warn(
      { workspace },
      'the database or the vector store went back in time, so the workspace is embedded again',
    );
    await this.store.clear(space, workspace);
    await this.ledger.noteCleared(space, workspace);
    this.onRestart(workspace);
  }
}
