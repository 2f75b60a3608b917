import type { Edge } from './node.js';

/** Edges by their ends. */
export class Links {
  private readonly outgoing = new Map<string, Map<string, Edge>>();
  private readonly incoming = new Map<string, Map<string, Edge>>();

  put(edge: Edge): void {
    this.outgoing.set(
      edge.from,
      (this.outgoing.get(edge.from) ?? new Map<string, Edge>()).set(edge.id, edge),
    );
    this.incoming.set(edge.to, (this.incoming.get(edge.to) ?? new Map<string, Edge>()).set(edge.id, edge));
  }

  remove({ id, from, to }: Pick<Edge, 'id' | 'from' | 'to'>): void {
    this.outgoing.get(from)?.delete(id);
    this.incoming.get(to)?.delete(id);
  }

  from(id: string): Edge[] {
    return [...(this.outgoing.get(id)?.values() ?? [])];
  }

  to(id: string): Edge[] {
    return [...(this.incoming.get(id)?.values() ?? [])];
  }
}

export function isSameLink(
  a: Pick<Edge, 'from' | 'to' | 'edge_type'>,
  b: Pick<Edge, 'from' | 'to' | 'edge_type'>,
): boolean {
  return a.from === b.from && a.to === b.to && a.edge_type === b.edge_type;
}
