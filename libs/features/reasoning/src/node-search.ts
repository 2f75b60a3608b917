import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LogReader, LogWatcher, type Selection } from '#platform/event-log';
import { Bm25Index, fuse, queryTerms, sectionsOf, SEMANTIC_DEPTH } from '#platform/text-search';
import { type CorpusDocument, type SemanticIndex, SemanticIndexes } from '#platform/vectors';
import { isNodeEvent, isReached, type Node, nodeOf } from './node.js';
import { type ReasoningGraph, textOf } from './reasoning-graph.js';
import type { ScopedCall } from './reasonings.js';

/** Below this cosine, a node that shares no word with the query is not a result. */
const UNRELATED = 0.2;

const CHANGES: Omit<Selection, 'limit'> = {
  topics: ['reasoning'],
  types: ['node.added', 'node.updated', 'node.deleted'],
};

export interface Found {
  nodes: Node[];
  mode: 'hybrid' | 'keyword';
  notice?: string;
}

interface Filters {
  type?: string;
  status?: string;
  branch?: string;
}

function labelsOf({ project, node_type, status, branch = '' }: Node): string[] {
  return [`project:${project ?? ''}`, `type:${node_type}`, `status:${status}`, `branch:${branch}`];
}

/** Finds nodes by words and meaning, and has them embedded in the background. */
@Injectable()
export class NodeSearch implements OnModuleInit {
  private index!: SemanticIndex;
  private readonly noticed = new Map<string, number>();

  constructor(
    private readonly indexes: SemanticIndexes,
    private readonly watcher: LogWatcher,
    private readonly reader: LogReader,
  ) {}

  async onModuleInit(): Promise<void> {
    this.index = await this.indexes.open({
      name: 'reasoning',
      workspaces: () => [...this.noticed.keys()],
      countSince: (workspace, position) => this.reader.count(workspace, { ...CHANGES, after: position }),
      changedSince: (workspace, position, limit) => this.changedSince(workspace, position, limit),
    });
    this.watcher.onGrowth((workspace, { topics: { reasoning = 0 } }) => {
      if (reasoning === (this.noticed.get(workspace) ?? 0)) return;
      this.noticed.set(workspace, reasoning);
      this.index.notice(workspace);
    });
  }

  /** The best of some candidates, which have passed the filters. */
  async among(
    { caller }: ScopedCall,
    graph: ReasoningGraph,
    candidates: Node[],
    query: string,
    { type, status, branch }: Filters,
  ): Promise<Found> {
    const byId = new Map(candidates.map((node) => [node.id, node]));
    const projects = [...new Set(candidates.map(({ project }) => project))];
    const indexes = [...graph.words].flatMap(([project, index]) =>
      isReached(caller, { project }) ? index : [],
    );
    const found = Bm25Index.search(indexes, queryTerms(query), ({ id }) => byId.has(id));
    const words = { ...found, hits: found.hits.map((hit) => ({ ...hit, doc: hit.doc.id })) };
    const filter = [
      projects.map((project) => `project:${project ?? ''}`),
      ...Object.entries({ type, status, branch }).flatMap(([name, value]) =>
        value ? [[`${name}:${value}`]] : [],
      ),
    ];
    const answer = await this.index.search(caller.workspace, query, filter, SEMANTIC_DEPTH);
    const meaning =
      'hits' in answer
        ? {
            hits: answer.hits
              .filter(
                ({ id, version, similarity }) =>
                  byId.has(id) && graph.changes.get(id) === version && similarity > UNRELATED,
              )
              .map(({ id, similarity }) => ({ doc: id, similarity })),
            isEmbedded: (id: string) => (graph.changes.get(id) ?? 0) <= answer.embeddedUpTo,
          }
        : undefined;
    const nodes = fuse(words, meaning)
      .sort((a, b) => b.score - a.score || (graph.changes.get(b.doc) ?? 0) - (graph.changes.get(a.doc) ?? 0))
      .flatMap(({ doc }) => byId.get(doc) ?? []);
    if ('unavailable' in answer)
      return { nodes, mode: 'keyword', notice: `Searched by keyword only: ${answer.unavailable}.` };
    const isBehind = candidates.some(({ id }) => !meaning?.isEmbedded(id));
    return {
      nodes,
      mode: 'hybrid',
      notice: isBehind
        ? 'The newest nodes are not embedded yet, and were matched by keyword only.'
        : undefined,
    };
  }

  eraseVectors(workspace: string, ids: string[], position: number): Promise<void> {
    return this.index.erase(workspace, ids, position);
  }

  /** From the log, so that embedding does not keep every workspace's graph in memory. */
  private async changedSince(workspace: string, after: number, limit: number): Promise<CorpusDocument[]> {
    const events = (await this.reader.select(workspace, { ...CHANGES, after, limit })).filter(isNodeEvent);
    return events
      .filter(({ data }, i) => !events.slice(i + 1).some((later) => later.data.id === data.id))
      .map((event) => {
        const node = nodeOf(event);
        return {
          id: event.data.id,
          position: event.position,
          labels: node ? labelsOf(node) : [],
          sections: () => (node ? sectionsOf(textOf(node)) : []),
        };
      });
  }
}
