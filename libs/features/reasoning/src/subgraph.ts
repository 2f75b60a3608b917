import { cutPage, NODE_PAGE, type Page } from '#contracts';
import type { Edge, Node } from './node.js';
import type { ReasoningGraph } from './reasoning-graph.js';

interface Shown<NodeItem, EdgeItem> {
  node: (node: Node) => NodeItem;
  edge: (edge: Edge) => EdgeItem;
  reservedBytes?: number;
}

/** A page of some nodes, with the edges among them all. Each edge comes once, on the page of its later end. */
export function pageOfGraph<NodeItem, EdgeItem>(
  graph: ReasoningGraph,
  nodes: Node[],
  { limit, cursor }: { limit?: number; cursor?: string },
  shown: Shown<NodeItem, EdgeItem>,
): { nodes: NodeItem[]; edges: EdgeItem[] } & Omit<Page<never>, 'items'> {
  const offset = Number(cursor ?? 0);
  const order = new Map(nodes.map(({ id }, i) => [id, i]));
  const candidates = nodes.slice(offset, offset + (limit ?? NODE_PAGE) + 1).map((node, i) => {
    const isEarlier = (id: string): boolean => (order.get(id) ?? Infinity) < offset + i;
    const edges = [
      ...graph.edgesTo(node.id).filter(({ from }) => isEarlier(from)),
      ...graph.edgesFrom(node.id).filter(({ to }) => isEarlier(to)),
    ];
    return { node: shown.node(node), edges: edges.map(shown.edge) };
  });
  const { items, ...page } = cutPage(candidates, {
    limit,
    defaultLimit: NODE_PAGE,
    reservedBytes: shown.reservedBytes,
    cursorAfter: (_, count) => offset + count,
  });
  return { nodes: items.map(({ node }) => node), edges: items.flatMap(({ edges }) => edges), ...page };
}

/** Breadth first, from a node itself. */
export function depthsFrom(
  start: string,
  maxDepth: number,
  next: (id: string) => string[],
): Map<string, number> {
  const depths = new Map([[start, 0]]);
  for (const [id, depth] of depths)
    if (depth < maxDepth) for (const other of next(id)) if (!depths.has(other)) depths.set(other, depth + 1);
  return depths;
}
