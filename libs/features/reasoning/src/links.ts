import { type EdgeType, MindError } from '#contracts';
import type { Edge } from './node.js';

const CHOICES: EdgeType[] = ['chosen', 'rejected'];
/** Together these say what caused what. Each other type is a relation of its own. */
const CAUSAL: EdgeType[] = ['leads_to', 'enables', ...CHOICES];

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

/** The refusal of an edge that would close a cycle. An option may lead to the decision that chose or rejected it. */
export function cycleThrough(
  edge: Edge,
  isOfOptionAndDecision: boolean,
  edgesFrom: (id: string) => Edge[],
): MindError | undefined {
  const family = CAUSAL.includes(edge.edge_type) ? CAUSAL : [edge.edge_type];
  const isItsOtherHalf = ({ from, to, edge_type }: Edge): boolean =>
    isOfOptionAndDecision &&
    from === edge.to &&
    to === edge.from &&
    CHOICES.includes(edge_type) !== CHOICES.includes(edge.edge_type);
  const reached = new Set([edge.to]);
  for (const id of reached)
    for (const next of edgesFrom(id))
      if (family.includes(next.edge_type) && !isItsOtherHalf(next)) reached.add(next.to);
  if (!reached.has(edge.from)) return undefined;
  // The way between them is not named, since the caller may not see all of it.
  return new MindError(
    'invalid',
    `That edge would close a cycle, since ${edge.from} follows from ${edge.to}.`,
    {
      hint: 'To go back to earlier work, add a revisit node and link forward from it.',
    },
  );
}
