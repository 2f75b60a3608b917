import { Injectable } from '@nestjs/common';
import type { Head } from '#contracts';
import { Follower, Projector, targetOf } from '#platform/event-log';
import { mapPaced } from '#platform/runtime';
import { entriesProjection } from './entries.projection.js';
import { EntryTable } from './entry-table.js';
import { KeywordIndex } from './keyword-index.js';

const BATCH_ROWS = 200;

interface Loaded {
  follower: Follower;
  index: KeywordIndex;
}

/** This replica's keyword indexes. Each is loaded from the entries table at its workspace's first search. */
@Injectable()
export class KeywordIndexes {
  private readonly loaded = new Map<string, Loaded>();

  constructor(
    private readonly table: EntryTable,
    private readonly projector: Projector,
  ) {}

  /** The entries table must have reached the head already. */
  async at(workspace: string, head: Head): Promise<KeywordIndex> {
    const loaded = this.loaded.get(workspace) ?? this.begin(workspace);
    await loaded.follower.reach(targetOf(head, entriesProjection.topics));
    return loaded.index;
  }

  /** Keeps an index that is in use current, so that the next search does not pay for others' writes. */
  refresh(workspace: string, head: Head): void {
    // The follower logs a failure, and the next search reports it.
    if (this.loaded.has(workspace)) this.at(workspace, head).catch(() => undefined);
  }

  private begin(workspace: string): Loaded {
    const follower = new Follower('keyword index', async (after) => {
      const { position, generation } = await this.projector.checkpointOf(entriesProjection, workspace);
      // After a rebuild, searches go on with the old index until the new one is whole.
      const index = generation === loaded.index.generation ? loaded.index : new KeywordIndex(generation);
      const reached = await this.fill(index, workspace, index === loaded.index ? after : 0);
      loaded.index = index;
      return Math.max(position, reached);
    });
    const loaded: Loaded = { follower, index: new KeywordIndex(0) };
    this.loaded.set(workspace, loaded);
    return loaded;
  }

  private async fill(index: KeywordIndex, workspace: string, after: number): Promise<number> {
    for (let position = after; ;) {
      const rows = await this.table.changedSince(workspace, position, BATCH_ROWS);
      await mapPaced(rows, (row) => index.put(row));
      position = rows.at(-1)?.position ?? position;
      if (rows.length < BATCH_ROWS) return position;
    }
  }
}
