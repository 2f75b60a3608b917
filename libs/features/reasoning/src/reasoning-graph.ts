import type { RecordedEvent } from '#contracts';
import { Bm25Index } from '#platform/text-search';
import { Links } from './links.js';
import { type Edge, isEdgeEvent, isNodeEvent, type Node, nodeOf } from './node.js';

const REASONS_INDEXED = 20;

export interface HeldLease {
  project: string | null;
  branch: string;
  holder: string;
  until: string;
}

export function textOf({ title, description, prompt }: Node): string {
  return [title, description, prompt].filter(Boolean).join('\n');
}

/** One workspace's reasoning, folded from the log. */
export class ReasoningGraph {
  /** Oldest first. */
  readonly nodes = new Map<string, Node>();
  /** The log position of each node's latest change, deleted ones too, in that order. */
  readonly changes = new Map<string, number>();
  readonly leases = new Map<string, HeldLease>();
  /** One for each project, so that what a key does not reach has no say in a score. */
  readonly words = new Map<string | null, Bm25Index<{ id: string }>>();
  /** The log position at which each node was added. */
  readonly births = new Map<string, number>();
  readonly deletedLinks = new Links();
  private readonly links = new Links();

  evolve(event: RecordedEvent): void {
    if (event.type === 'lease.taken')
      this.leases.set(event.stream, { ...event.data, project: event.project });
    else if (isEdgeEvent(event)) {
      if (event.type === 'edge.added') this.links.put({ ...event.data, ...event.text });
      else {
        this.links.remove(event.data);
        this.deletedLinks.put(event.data);
      }
      this.index(event.data.to);
    } else if (isNodeEvent(event)) {
      const [{ id }, node] = [event.data, nodeOf(event)];
      this.words.get(this.nodes.get(id)?.project ?? null)?.remove(id);
      if (node) this.nodes.set(id, node);
      else this.nodes.delete(id);
      this.births.set(id, this.births.get(id) ?? event.position);
      this.changes.delete(id);
      this.changes.set(id, event.position);
      this.index(id);
    }
  }

  /** A deleted node takes its edges with it. */
  edgesFrom(id: string): Edge[] {
    return this.links.from(id).filter(({ to }) => this.nodes.has(to));
  }

  edgesTo(id: string): Edge[] {
    return this.links.to(id).filter(({ from }) => this.nodes.has(from));
  }

  /** With the reasons on the edges that lead to it, such as why an option was turned down, if all who see it see those. */
  private index(id: string): void {
    const node = this.nodes.get(id);
    if (!node) return;
    const index = this.words.get(node.project) ?? new Bm25Index<{ id: string }>();
    this.words.set(node.project, index);
    const reasons = this.edgesTo(id)
      .filter(({ from }) => (this.nodes.get(from)?.project ?? node.project) === node.project)
      .slice(0, REASONS_INDEXED)
      .flatMap(({ rationale }) => rationale ?? []);
    index.put({ id }, [textOf(node), ...node.files, node.commit ?? '', ...reasons].join('\n'));
  }
}
