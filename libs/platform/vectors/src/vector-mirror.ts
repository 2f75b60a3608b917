import { logger } from '#platform/telemetry';
import { VectorMatrix } from './vector-matrix.js';
import type { Changes } from './vector-store.js';

/** A copy in this replica's memory of one workspace's vectors, for a store that would otherwise read them all for each search. */
export class VectorMirror {
  private readonly matrix: VectorMatrix;
  /** It has all that the store got up to this position. */
  private reached = 0;
  private isWhole = false;
  private step?: Promise<boolean>;
  private loading?: Promise<void>;

  constructor(
    dimension: number,
    private readonly changes: (after: number, upTo: number) => Promise<Changes>,
  ) {
    this.matrix = new VectorMatrix(dimension);
  }

  get bytes(): number {
    return this.matrix.capacity;
  }

  /** Undefined if it is more than one batch behind. It then catches up in the background, and the store must answer. */
  async at(position: number): Promise<VectorMatrix | undefined> {
    while (!this.loading && !this.has(position))
      if (await this.advance(position)) this.loading ??= this.load(position);
    return this.loading ? undefined : this.matrix;
  }

  private has(position: number): boolean {
    return this.isWhole && position <= this.reached;
  }

  private async load(position: number): Promise<void> {
    try {
      while (await this.advance(position));
    } catch (err) {
      logger.warn({ err }, 'vectors could not be loaded; the next search tries again');
    } finally {
      this.loading = undefined;
    }
  }

  /** True if there is more. */
  private advance(position: number): Promise<boolean> {
    return (this.step ??= this.takeBatch(position).finally(() => (this.step = undefined)));
  }

  private async takeBatch(position: number): Promise<boolean> {
    // A rebuild writes every vector again, and until then the old ones serve. So a load goes past the checkpoint.
    const upTo = this.isWhole ? position : Number.MAX_SAFE_INTEGER;
    const { documents, hasMore } = await this.changes(this.reached, upTo);
    for (const document of documents) this.matrix.put(document);
    this.reached = (hasMore ? documents.at(-1)?.version : undefined) ?? position;
    this.isWhole ||= !hasMore;
    return hasMore;
  }
}
