import type { DomainEvent, PastEvent } from '#contracts';
import {
  type Erased,
  type Erasure,
  erasureEvent,
  erasureStream,
  nothingToErase,
  refusalToErase,
} from '#platform/erasure';
import type { Decider } from '#platform/event-log';
import { type EdgeEvent, isEdgeEvent, isNodeEvent, type NodeEvent, streams } from './node.js';

/** The last event of the node or edge, which tells its project even once it is deleted. */
type Last = NodeEvent | EdgeEvent | undefined;

function deletionOf({ stream, audience, project, subjects, data }: NodeEvent): DomainEvent {
  return { type: 'node.deleted', stream, audience, project, subjects, data, text: null };
}

/** A node is deleted, and its edges lose their rationales with it. An edge stays, and loses its own. */
export const eraseReasoning: Decider<Last, Erasure, Erased> = {
  initial: () => undefined,
  evolve: (last, event: PastEvent) => (isNodeEvent(event) || isEdgeEvent(event) ? event : last),
  reads: ({ id }) => ({ streams: [streams.node(id), streams.edge(id), erasureStream(id)] }),
  decide(last, erasure) {
    const { id } = erasure;
    if (!last) return nothingToErase(id);
    const refusal = refusalToErase(erasure, last.project);
    if (refusal) return refusal;
    const erased = erasureEvent('reasoning', erasure, last.project, [id]);
    const result = { erased: [id] };
    if (!isNodeEvent(last)) return { events: [erased], erases: [last.stream], result };
    // Also for one that was deleted before: this is what tells the index of vectors that it has work to do.
    return { events: [deletionOf(last), erased], erases: [id], result };
  },
};
