import { Injectable } from '@nestjs/common';
import { type Call, fitting, impact, IMPACT_PAGE, pageOf, type ResultOf } from '#contracts';
import { Handles } from '#platform/bus';
import { mapPaced, sortPaced } from '#platform/pacing';
import { nodeCalled } from './graph/lookup.js';
import { Reach } from './graph/reach.js';
import { Learnings } from './learning/learnings.js';
import { Marks } from './marks.js';
import { Visits } from './visits.js';

/** For each list beside `affected`. A caller who raises `limit` gets more of these too. */
const SIDE_LIST = { items: 30, bytes: 2_000 };

@Injectable()
export class ImpactHandler {
  constructor(
    private readonly visits: Visits,
    private readonly learnings: Learnings,
    private readonly marks: Marks,
  ) {}

  @Handles(impact)
  async impact(call: Call<typeof impact>): Promise<ResultOf<typeof impact>> {
    const { node_id, depth, direction, limit } = call.args;
    const { graph, shelf, named } = await this.visits.open(call);
    const learned = (await this.learnings.at(shelf, call.head)).biasFor(graph, new Map(), Date.now());
    const start = await nodeCalled(graph, node_id, named.branch);
    const reach = new Reach(graph, start);

    const weighed = await mapPaced(await reach.within(depth, direction), ({ node, ...how }) => ({
      row: { node_id: node.id, path: node.file.path, ...how },
      weight: how.confidence + (learned?.of(node) ?? 0) - Number(node.isTest),
    }));
    const sorted = await sortPaced(
      weighed,
      (a, b) => a.row.hops - b.row.hops || b.weight - a.weight || (a.row.node_id < b.row.node_id ? -1 : 1),
    );
    const affected = sorted.map(({ row }) => row);

    const most = Math.max(SIDE_LIST.items, limit ?? 0);
    const shortened = <Item>(items: Item[]): Item[] =>
      fitting(items.slice(0, most), limit === undefined ? SIDE_LIST.bytes : 50 * SIDE_LIST.bytes);
    const tests = await reach.tests(most);
    const unresolved = await reach.unresolved(direction);
    const testsShown = shortened(tests.paths);
    const beside = {
      tests: testsShown,
      tests_truncated: tests.truncated || testsShown.length < tests.paths.length,
      imported_by: shortened(direction === 'dependencies' ? [] : await reach.importers()),
      unresolved: shortened(
        unresolved
          .slice(0, most)
          .map(({ node, name, line }) => ({ node_id: node.id, path: node.file.path, line, name })),
      ),
      unresolved_total: unresolved.length,
    };
    const offset = Number(call.args.cursor ?? 0);
    const page = affected.slice(offset, offset + (limit ?? IMPACT_PAGE));
    const [own, others] = await Promise.all([
      this.marks.on(call, shelf.project, [{ node_id: start.id }]),
      this.marks.on(call, shelf.project, page),
    ]);
    affected.splice(offset, page.length, ...others.marked);
    const reservedBytes = Buffer.byteLength(JSON.stringify(beside));
    const { items, ...paging } = pageOf(affected, call.args, { defaultLimit: IMPACT_PAGE, reservedBytes });
    const about = { ...named, node_id: start.id, ...own.marked[0], notice: own.notice ?? others.notice };
    return { ...about, affected: items, total: affected.length, ...beside, ...paging };
  }
}
