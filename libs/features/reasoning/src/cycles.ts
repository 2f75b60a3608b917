import { type EdgeType, MindError } from '#contracts';
import { isSameLink } from './links.js';
import type { Edge } from './node.js';

const CHOICES: EdgeType[] = ['chosen', 'rejected'];
/** Together these say what caused what. Each other type is a relation of its own. */
const CAUSAL: EdgeType[] = ['leads_to', 'enables', ...CHOICES];

/** A set of ends, by their numbers. It never changes, so that a chain's nodes can share one. */
type Bits = Uint32Array;

/** A node at which one of the new edges begins or ends. */
interface End {
  number: number;
  itself: Bits;
  toEnds: { edge: Edge; family: EdgeType; end: End }[];
  toOthers: Edge[];
  /** By family: the ends that it leads to by way of other nodes alone. */
  beyond: Map<EdgeType, Bits>;
}

/** Any other node, while it is searched. */
interface Visit {
  /** Its place among the visits that are open, and the least such place that it leads back to. */
  place: number;
  lowest: number;
  pending: Edge[];
  ends: Bits;
}

function familyOf({ edge_type }: Edge): EdgeType {
  return CAUSAL.includes(edge_type) ? 'leads_to' : edge_type;
}

/**
 * Checks a batch of new edges for cycles. The graph is searched once, for which of the batch's own nodes lead to which.
 * Each edge is then checked among those few, however long the ways between them are.
 */
export class Cycles {
  private readonly ends = new Map<string, End>();
  private readonly none: Bits;
  private readonly visits = new Map<EdgeType, Map<string, Visit>>();
  private readonly numbered: End[];

  constructor(
    batch: Edge[],
    private readonly edgesFrom: (id: string) => Edge[],
  ) {
    const ids = [...new Set(batch.flatMap(({ from, to }) => [from, to]))];
    this.none = new Uint32Array(Math.ceil(ids.length / 32));
    for (const [number, id] of ids.entries()) {
      const itself = this.none.with(number >> 5, 1 << (number & 31));
      this.ends.set(id, { number, itself, toEnds: [], toOthers: [], beyond: new Map() });
    }
    this.numbered = [...this.ends.values()];
    for (const id of ids) for (const edge of edgesFrom(id)) this.add(edge);
  }

  /** One that begins at a node of the batch. */
  add(edge: Edge): void {
    const { toEnds, toOthers } = this.endAt(edge.from);
    const end = this.ends.get(edge.to);
    if (end) toEnds.push({ edge, family: familyOf(edge), end });
    else toOthers.push(edge);
  }

  /** An edge that makes the same link. */
  twinOf(edge: Edge): Edge | undefined {
    return this.endAt(edge.from).toEnds.find((other) => isSameLink(other.edge, edge))?.edge;
  }

  /** The refusal of an edge that would close a cycle. An option may lead to the decision that chose or rejected it. */
  closedBy(edge: Edge, isOfOptionAndDecision: boolean): MindError | undefined {
    const isItsOtherHalf = ({ from, to, edge_type }: Edge): boolean =>
      isOfOptionAndDecision &&
      from === edge.to &&
      to === edge.from &&
      CHOICES.includes(edge_type) !== CHOICES.includes(edge.edge_type);
    const reached = this.reachedFrom(this.endAt(edge.to), familyOf(edge), isItsOtherHalf);
    if (!reached.includes(this.endAt(edge.from))) return undefined;
    // The way between them is not named, since the caller may not see all of it.
    return new MindError(
      'invalid',
      `That edge would close a cycle, since ${edge.from} follows from ${edge.to}.`,
      {
        hint: 'To go back to earlier work, add a revisit node and link forward from it.',
      },
    );
  }

  private reachedFrom(start: End, family: EdgeType, isLeftOut: (edge: Edge) => boolean): End[] {
    const reached = [start];
    const seen = start.itself.slice();
    const take = (word: number, bits: number): void => {
      for (let fresh = bits & ~(seen[word] ?? 0); fresh !== 0; fresh &= fresh - 1) {
        const lowestBit = 31 - Math.clz32(fresh & -fresh);
        reached.push(this.numbered[32 * word + lowestBit] as End);
      }
      seen[word] = (seen[word] ?? 0) | bits;
    };
    for (const from of reached) {
      for (const { edge, family: its, end } of from.toEnds) {
        if (its === family && !isLeftOut(edge)) take(end.number >> 5, 1 << (end.number & 31));
      }
      const beyond = from.beyond.get(family) ?? this.search(from, family);
      if (beyond !== this.none) beyond.forEach((bits, word) => take(word, bits));
    }
    return reached;
  }

  /** Tarjan's search, since options and their decisions form small cycles, all of whose nodes lead to the same. */
  private search(start: End, family: EdgeType): Bits {
    const visits = this.visits.get(family) ?? new Map<string, Visit>();
    this.visits.set(family, visits);
    const root: Visit = { place: 0, lowest: 0, pending: [...start.toOthers], ends: this.none };
    const path = [root];
    const open = [root];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const edge = top.pending.pop();
      if (!edge) {
        path.pop();
        if (top.lowest === top.place) close(open.splice(top.place), top.ends);
        this.passOn(top, path.at(-1));
        continue;
      }
      if (familyOf(edge) !== family) continue;
      const end = this.ends.get(edge.to);
      const visited = visits.get(edge.to);
      if (end) top.ends = this.union(top.ends, end.itself);
      else if (visited) this.passOn(visited, top);
      else {
        const place = open.length;
        const visit = { place, lowest: place, pending: this.edgesFrom(edge.to), ends: this.none };
        visits.set(edge.to, visit);
        path.push(visit);
        open.push(visit);
      }
    }
    start.beyond.set(family, root.ends);
    return root.ends;
  }

  private passOn({ ends, lowest }: Visit, earlier: Visit | undefined): void {
    if (!earlier) return;
    earlier.ends = this.union(earlier.ends, ends);
    earlier.lowest = Math.min(earlier.lowest, lowest);
  }

  private union(a: Bits, b: Bits): Bits {
    if (a === b || b === this.none) return a;
    return a === this.none ? b : a.map((word, i) => word | (b[i] ?? 0));
  }

  private endAt(id: string): End {
    const end = this.ends.get(id);
    if (!end) throw new Error(`no edge of the batch begins or ends at ${id}`);
    return end;
  }
}

/** The nodes of one cycle lead to the same ends, and no later visit is on a cycle with them. */
function close(cycle: Visit[], ends: Bits): void {
  for (const visit of cycle) {
    visit.ends = ends;
    visit.lowest = Infinity;
  }
}
