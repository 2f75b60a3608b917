import { Injectable } from '@nestjs/common';
import { type Call, MindError, perspectiveCompare, type ResultOf } from '#contracts';
import { rounded } from '#features/code-graph';
import { Handles } from '#platform/bus';
import { deltasOf, type Ground } from './deltas.js';
import type { Perspective } from './perspective.deciders.js';
import { Perspectives } from './perspectives.js';

const DEFAULT_ITEMS = 50;

@Injectable()
export class CompareHandler {
  constructor(private readonly perspectives: Perspectives) {}

  /** It shows where another agent has been, and never what it asked. */
  @Handles(perspectiveCompare)
  async compare(call: Call<typeof perspectiveCompare>): Promise<ResultOf<typeof perspectiveCompare>> {
    const { perspective_id_a, perspective_id_b, limit = DEFAULT_ITEMS } = call.args;
    const [a, b] = await Promise.all([
      this.perspectives.any(call, perspective_id_a),
      this.perspectives.any(call, perspective_id_b),
    ]);
    if (a.project !== b.project)
      throw new MindError('invalid', `One perspective is in ${a.project} and the other in ${b.project}.`);
    const groundOf = async (walk: Perspective): Promise<Ground> => {
      const { graph } = await this.perspectives.viewOf(call, walk);
      return { graph, nodes: walk.visited.flatMap((id) => graph.node(id) ?? []) };
    };
    const { structural, semantic, temporal } = await deltasOf(
      await groundOf(a),
      await groundOf(b),
      Date.now() / 1_000,
    );
    const shared = a.visited.filter((id) => b.visited.includes(id));
    const [onlyA = [], onlyB = []] = [a, b].map(({ visited }) =>
      visited.filter((id) => !shared.includes(id)),
    );
    return {
      shared_nodes: shared.slice(0, limit),
      unique_to_a: onlyA.slice(0, limit),
      unique_to_b: onlyB.slice(0, limit),
      dimension_deltas: {
        structural: rounded(structural),
        semantic: rounded(semantic),
        temporal: rounded(temporal),
      },
      truncated: [shared, onlyA, onlyB].some(({ length }) => length > limit),
    };
  }
}
