import { type graphImport, mayWriteIn, MindError, notForThisKey, type ResultOf } from '#contracts';
import type { Decider } from '#platform/event-log';
import { type DraftGraph, drafting, type Reasoner } from './draft-graph.js';
import { type Edge, isReached, type Node } from './node.js';
import { type Growth, readsOfGrowth } from './reasoning.deciders.js';

export type Outcomes = ResultOf<typeof graphImport>;
type Outcome = Omit<Outcomes['nodes'][number], 'notes'> & { note?: string };

/** Of two versions of a node, the later one stands. */
function takeNode(graph: DraftGraph, { by }: Reasoner, node: Node): Outcome {
  const { id } = node;
  const current = graph.nodes.get(id);
  if (graph.nodes.has(id) && !current) return { outcome: 'skipped', id, note: 'it was deleted here' };
  if (current && !isReached(by, current)) return { outcome: 'refused', note: 'another node has its id' };
  if (current?.updated_at === node.updated_at) return { outcome: 'unchanged', id };
  if (current && current.updated_at > node.updated_at)
    return { outcome: 'skipped', id, note: 'it has been updated here since' };
  if (current && !mayWriteIn(by, current.project))
    return { outcome: 'refused', id, note: notForThisKey(by, 'It').message };
  graph.put(
    current ? { ...node, project: current.project, author: current.author, anchors: current.anchors } : node,
  );
  return { outcome: current ? 'updated' : 'created', id };
}

function takeEdge(graph: DraftGraph, growth: Growth, edge: Edge): Outcome {
  if (graph.deletedEdges.has(edge.id)) return { outcome: 'skipped', note: 'it was deleted here' };
  if ([edge.from, edge.to].some((id) => graph.nodes.has(id) && !graph.nodes.get(id)))
    return { outcome: 'skipped', note: 'one of its nodes was deleted here' };
  const linked = graph.link(growth, edge);
  if (!(linked instanceof MindError))
    return { outcome: linked === edge ? 'created' : 'unchanged', id: linked.id };
  return {
    outcome: 'refused',
    note: linked.code === 'not_found' ? 'one of its nodes is not here' : linked.message,
  };
}

/** Each node and edge stands or falls on its own. */
export const importGraph: Decider<DraftGraph, Growth & { isDryRun: boolean }, Outcomes> = {
  ...drafting,
  reads: readsOfGrowth,
  decide(graph, command) {
    const noted = ({ note, ...outcome }: Outcome): Outcomes['nodes'][number] => ({
      ...outcome,
      notes: note ? [note] : [],
    });
    const nodes = command.nodes.map((node) => noted(takeNode(graph, command, node)));
    const edges = command.edges.map((edge) => noted(takeEdge(graph, command, edge)));
    return { events: command.isDryRun ? [] : graph.events, result: { nodes, edges } };
  },
};
