import type { Cache, Caches } from '#platform/event-log';
import type { Checkpoint, Ledger } from './ledger.js';
import { VectorMirror } from './vector-mirror.js';
import type { Space, VectorHit, VectorQuery, VectorStore } from './vector-store.js';

/** One workspace's vectors in one space. */
export interface Shelf {
  /** Read before any search, so that it promises no more than the search has seen. */
  embeddedUpTo: number;
  search(query: VectorQuery): Promise<VectorHit[]>;
}

/** A mirror is good for one run of one space, read from one database server. */
function editionOf(space: Space, { run, server }: Checkpoint): string {
  return `${space.id} ${run} ${server}`;
}

interface Slot {
  held?: { space: Space; edition: string; mirror: VectorMirror };
}

/** Sends a corpus's searches to a mirror where there is one, and otherwise to the store. */
export class Shelves {
  private readonly slots: Cache<Slot>;

  constructor(
    private readonly store: VectorStore,
    private readonly ledger: Pick<Ledger, 'checkpoint'>,
    caches: Caches,
    corpus: string,
  ) {
    this.slots = caches.of<Slot>(
      `vectors of ${corpus}`,
      () => ({}),
      ({ held }) => held?.mirror.bytes ?? 0,
    );
  }

  async open(space: Space, workspace: string): Promise<Shelf> {
    const checkpoint = await this.ledger.checkpoint(space, workspace);
    const matrix = await this.mirrorOf(space, workspace, checkpoint)?.at(checkpoint.position);
    return {
      embeddedUpTo: checkpoint.position,
      search: async (query) => matrix?.search(query) ?? this.store.search(space, workspace, query),
    };
  }

  /** Such a mirror may hold what has been erased, and no search may come to replace it. */
  async dropOutdated(workspaces: string[]): Promise<void> {
    for (const workspace of workspaces) {
      const slot = this.slots.peek(workspace);
      const held = slot?.held;
      if (!held) continue;
      const checkpoint = await this.ledger.checkpoint(held.space, workspace);
      if (held.edition !== editionOf(held.space, checkpoint)) slot.held = undefined;
    }
  }

  private mirrorOf(space: Space, workspace: string, checkpoint: Checkpoint): VectorMirror | undefined {
    const changes = this.store.changes?.bind(this.store, space, workspace);
    if (!changes) return undefined;
    const slot = this.slots.memo(workspace);
    const edition = editionOf(space, checkpoint);
    if (slot.held?.edition !== edition)
      slot.held = { space, edition, mirror: new VectorMirror(space.dimension, changes) };
    return slot.held.mirror;
  }
}
