import { Injectable } from '@nestjs/common';
import {
  activate,
  type Call,
  type Dimension,
  DIMENSIONS,
  fitting,
  learn,
  LIMITS,
  MindError,
  type ResultOf,
  warmup,
} from '#contracts';
import { Handles } from '#platform/bus';
import { contentHash } from '#platform/checkout';
import { EventLog } from '#platform/event-log';
import { isWithin } from '#platform/languages';
import { ambiguous, nodesCalled } from './graph/lookup.js';
import type { CodeCall, OpenView } from './graphs.js';
import { giveFeedback, prime } from './learning/learning.deciders.js';
import { Learnings } from './learning/learnings.js';
import { Meanings } from './meanings.js';
import { readQuestion } from './ranking/question.js';
import { rank, type Scored } from './ranking/rank.js';
import { Visits } from './visits.js';

const DEFAULT_COUNT = 10;
/** Ids and paths take about three bytes a token, and the default answer is to stay under 1,000 tokens. */
const DEFAULT_BYTES = 2_800;
const SIGNATURE_SHOWN = 120;
const PRIMED = 30;

interface Search {
  query: string;
  count: number;
  dimensions: readonly Dimension[];
  under?: string;
  isPrimed: boolean;
}

function rounded(score: number): number {
  return Math.round(1_000 * score) / 1_000;
}

/** Finding code, and the two ways of changing what is found. */
@Injectable()
export class RankingHandlers {
  constructor(
    private readonly log: EventLog,
    private readonly visits: Visits,
    private readonly learnings: Learnings,
    private readonly meanings: Meanings,
  ) {}

  @Handles(activate)
  async activate(call: Call<typeof activate>): Promise<ResultOf<typeof activate>> {
    const { query, top_k, under, dimensions = DIMENSIONS } = call.args;
    const open = await this.visits.open(call);
    if (under && !open.graph.files.some(({ path }) => path === under || isWithin(path, under)))
      throw new MindError('not_found', `${open.view.view} has nothing under ${under}.`, {
        hint: "Give a folder from the repository's root.",
      });
    const { ranked, ...how } = await this.search(call, open, {
      query,
      count: top_k ?? DEFAULT_COUNT,
      dimensions,
      under,
      isPrimed: true,
    });
    const found = ranked.map(({ node, score }) => ({
      ...{ node_id: node.id, path: node.file.path, lines: node.lines },
      ...{
        signature: (node.definition?.signature ?? '').slice(0, SIGNATURE_SHOWN).toWellFormed(),
        score: rounded(score),
      },
    }));
    const count = Math.max(1, fitting(found, top_k ? LIMITS.largestAnswerBytes : DEFAULT_BYTES).length);
    return {
      ...open.named,
      activated: found.slice(0, count),
      ...how,
      ...(count < found.length && { truncated: true }),
    };
  }

  @Handles(warmup)
  async warmup(call: Call<typeof warmup>): Promise<ResultOf<typeof warmup>> {
    const open = await this.visits.open(call);
    const { ranked } = await this.search(call, open, {
      query: call.args.task_description,
      count: PRIMED,
      dimensions: DIMENSIONS,
      isPrimed: false,
    });
    const primed = ranked.map(({ node, score }) => ({
      node_id: node.id,
      strength: rounded(score / (ranked[0]?.score ?? 1)),
    }));
    await this.log.execute(call, prime, { project: open.shelf.project, agent: call.caller.agent, primed });
    return { ...open.named, primed };
  }

  @Handles(learn)
  async learn(call: Call<typeof learn>): Promise<ResultOf<typeof learn>> {
    const { query, feedback, node_ids } = call.args;
    const { graph, shelf, named } = await this.visits.open(call);
    const given = node_ids.map((typed) => ({ typed, nodes: nodesCalled(graph, typed) }));
    for (const { typed, nodes } of given) if (nodes.length > 1) throw ambiguous(typed, nodes);
    const known = new Map(given.flatMap(({ nodes }) => nodes.map((node) => [node.id, node])));
    const unknown = given.flatMap(({ typed, nodes }) => (nodes.length === 0 ? [typed] : []));
    if (known.size === 0)
      throw new MindError(
        'not_found',
        `${named.branch} of ${named.project} has none of these nodes, so nothing was learned.`,
        {
          hint: 'Give ids that activate returned.',
          details: { unknown },
        },
      );

    const nodeIds = [...known.keys()];
    const lesson = contentHash([query, ...nodeIds.toSorted()].join('\n'));
    await this.log.execute(call, giveFeedback, {
      project: shelf.project,
      agent: call.caller.agent,
      lesson,
      query,
      feedback,
      nodeIds,
    });
    const edges = [...known.values()].flatMap((node) => [
      ...graph.uses(node),
      ...graph.usesOf(node).filter((edge) => !known.has(edge.node.id)),
    ]);
    return { ...named, node_ids: nodeIds, unknown, edges_changed: edges.length };
  }

  private async search(
    { caller, head }: CodeCall,
    open: OpenView,
    { query, count, dimensions, under, isPrimed }: Search,
  ): Promise<{ ranked: Scored[]; mode: 'hybrid' | 'keyword'; notice?: string }> {
    this.meanings.offer(open);
    const [question, now] = [readQuestion(query), Date.now()];
    const [lessons, similar] = await Promise.all([
      dimensions.includes('learned') ? this.learnings.at(open.shelf, head) : undefined,
      dimensions.includes('semantic') ? this.meanings.similar(open, query) : undefined,
    ]);
    const evidence = {
      under,
      structural: dimensions.includes('structural'),
      now: dimensions.includes('temporal') ? now / 1_000 : undefined,
      similar: similar?.nodes,
      learned: lessons?.biasFor(open.graph, question.terms, now),
      primed: isPrimed ? lessons?.primingOf(caller.agent, now) : undefined,
    };
    return {
      ranked: await rank(open.graph, question, evidence, count),
      mode: similar?.nodes ? 'hybrid' : 'keyword',
      notice: similar?.notice,
    };
  }
}
