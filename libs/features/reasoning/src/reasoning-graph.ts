import type { RecordedEvent } from '#contracts';
import { Bm25Index } from '#platform/text-search';
import { Links } from './links.js';
import { type Edge, isNodeEvent, type Node, nodeOf } from './node.js';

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
  private readonly edges = new Map<string, Edge>();

  evolve(event: RecordedEvent): void {
    if (event.type === 'lease.taken')
      this.leases.set(event.stream, { ...event.data, project: event.project });
    else if (event.type === 'reasoning.erased') for (const id of event.data.ids) this.dropRationales(id);
    else if (event.type === 'edge.added') this.putEdge({ ...event.data, ...event.text });
    else if (event.type === 'edge.deleted') this.deleteEdge(event.data);
    else if (isNodeEvent(event)) this.putNode(event.data.id, nodeOf(event), event.position);
  }

  hasEdge(id: string): boolean {
    const edge = this.edges.get(id);
    return edge !== undefined && this.nodes.has(edge.from) && this.nodes.has(edge.to);
  }

  /** A deleted node takes its edges with it. */
  edgesFrom(id: string): Edge[] {
    return this.links.from(id).filter(({ to }) => this.nodes.has(to));
  }

  edgesTo(id: string): Edge[] {
    return this.links.to(id).filter(({ from }) => this.nodes.has(from));
  }

  /** The options that a decision chose or rejected, deleted or not, and that no other node leads to. */
  optionsOnlyOf(id: string): string[] {
    const choices = this.links.from(id).filter(({ edge_type }) => ['chosen', 'rejected'].includes(edge_type));
    const isOption = (node: string): boolean => (this.nodes.get(node)?.node_type ?? 'option') === 'option';
    const isShared = (node: string): boolean => this.edgesTo(node).some(({ from }) => from !== id);
    return [...new Set(choices.map(({ to }) => to))].filter((node) => isOption(node) && !isShared(node));
  }

  /** Without a node, it is deleted. */
  private putNode(id: string, node: Node | undefined, position: number): void {
    this.words.get(this.nodes.get(id)?.project ?? null)?.remove(id);
    if (node) this.nodes.set(id, node);
    else this.nodes.delete(id);
    this.births.set(id, this.births.get(id) ?? position);
    this.changes.delete(id);
    this.changes.set(id, position);
    this.index(id);
    // The nodes that it led to were found by the reasons on its edges.
    if (!node) for (const { to } of this.links.from(id)) this.index(to);
  }

  private putEdge(edge: Edge): void {
    const hadRationale = this.edges.get(edge.id)?.rationale !== undefined;
    this.links.put(edge);
    this.edges.set(edge.id, edge);
    if (hadRationale || edge.rationale !== undefined) this.index(edge.to);
  }

  private deleteEdge(edge: Edge): void {
    this.links.remove(edge);
    this.edges.delete(edge.id);
    this.deletedLinks.put(edge);
    this.index(edge.to);
  }

  /** Of an edge, or of all the edges of a node. */
  private dropRationales(id: string): void {
    const named = this.edges.get(id);
    const edges = named ? [named] : [...this.links.from(id), ...this.links.to(id)];
    for (const edge of edges) this.putEdge({ ...edge, rationale: undefined });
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
