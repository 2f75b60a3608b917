import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@modelcontextprotocol/client';
import { LIMITS } from '#contracts';
import type { Fleet } from '#tools/stack';
import { call, connectTo, newWorkspace, untilEmbedded, withFleet } from './rig.js';
import { margin, mean, median, ndcgAt10, recallAt10 } from './statistics.js';

const MATCHES = { both: 'hybrid', words: 'keyword', meaning: 'semantic' } as const;
type Match = keyof typeof MATCHES;

interface Line {
  id: string;
  text: string;
  /** A query searches its own conversation only, so each is a workspace. */
  conversation?: string;
  speaker?: string;
  title?: string;
  relevant?: string[];
}

interface Answer {
  match: Match;
  score: number;
  ms: number;
}

const SETS = [
  { name: 'locomo', metric: 'recall@10', score: recallAt10 },
  { name: 'scifact', metric: 'nDCG@10', score: ndcgAt10 },
];

function readLines(...path: string[]): Line[] {
  return readFileSync(join(...path), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Line);
}

/** Returns each entry's id in the data set. */
async function record(client: Client, documents: Line[]): Promise<Map<string, string>> {
  const sources = new Map<string, string>();
  for (let i = 0; i < documents.length; i += LIMITS.batchEntries) {
    const batch = documents.slice(i, i + LIMITS.batchEntries);
    const entries = batch.map(({ speaker, title, text }) => ({
      title,
      content: speaker ? `${speaker}: ${text}` : text,
      new: true,
    }));
    const { ids } = await call(client, 'mem_batch_add', { entries });
    ids.forEach((id, j) => sources.set(id, batch[j]?.id ?? ''));
  }
  return sources;
}

async function benchSet(fleet: Fleet, data: string, set: (typeof SETS)[number]): Promise<void> {
  const [corpus, queries] = [
    readLines(data, set.name, 'corpus.jsonl'),
    readLines(data, set.name, 'queries.jsonl'),
  ];
  const answers: Answer[] = [];
  let model = '';
  for (const conversation of new Set(corpus.map((line) => line.conversation))) {
    const client = await connectTo(fleet.url, await newWorkspace(fleet, conversation ?? set.name));
    const sources = await record(
      client,
      corpus.filter((line) => line.conversation === conversation),
    );
    model = await untilEmbedded(client);
    for (const query of queries.filter((line) => line.conversation === conversation)) {
      for (const match of Object.keys(MATCHES) as Match[]) {
        const started = performance.now();
        const { results, mode } = await call(client, 'mem_search', { query: query.text, match, limit: 10 });
        const ms = performance.now() - started;
        if (mode !== MATCHES[match]) throw new Error(`a search ran as ${mode}, not ${MATCHES[match]}`);
        answers.push({
          match,
          ms,
          score: set.score(
            results.map(({ id }) => sources.get(id) ?? id),
            new Set(query.relevant),
          ),
        });
      }
    }
  }
  console.log(`${set.name}: ${corpus.length} entries, ${queries.length} queries, ${model}`);
  report(set.metric, answers);
}

function report(metric: string, answers: Answer[]): void {
  const of = (match: string): Answer[] => answers.filter((answer) => answer.match === match);
  const interval = (values: number[]): string => `${mean(values).toFixed(3)} ± ${margin(values).toFixed(3)}`;
  const hybrid = of('both');
  const rows = Object.entries(MATCHES).map(([match, mode]) => ({
    mode,
    [`${metric} ± 95%`]: interval(of(match).map(({ score }) => score)),
    "hybrid's lead, paired":
      match === 'both' ? '' : interval(of(match).map(({ score }, i) => (hybrid[i]?.score ?? 0) - score)),
    'p50 ms': Number(median(of(match).map(({ ms }) => ms)).toFixed(1)),
  }));
  console.table(rows);
}

export function benchRetrieval({ data, topology }: { data: string; topology: string }): Promise<void> {
  return withFleet(topology, {}, async ({ fleet }) => {
    console.log(`Topology: ${topology}. Vectors: ${process.env.MIND_QDRANT_URL ? 'Qdrant' : 'pgvector'}.\n`);
    for (const set of SETS) await benchSet(fleet, data, set);
  });
}
