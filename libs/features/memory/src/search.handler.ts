import { Injectable } from '@nestjs/common';
import { type Call, cutPage, memSearch, MindError, type ResultOf, SEARCH_PAGE } from '#contracts';
import { Handles } from '#platform/bus';
import { mapPaced } from '#platform/runtime';
import {
  Bm25Index,
  fuse,
  type KeywordHits,
  queryTerms,
  type Ranked,
  SEMANTIC_DEPTH,
  type SemanticHits,
  snippetOf,
} from '#platform/text-search';
import { SemanticIndex } from '#platform/vectors';
import { EntryTable, type EntryView } from './entry-table.js';
import { sectionsOfEntry, summaryOf } from './entry-views.js';
import type { IndexedEntry, KeywordIndex, Part } from './keyword-index.js';
import { KeywordIndexes } from './keyword-indexes.js';
import { requiredLabels } from './labels.js';
import { canSee } from './namespaces.js';

const HOME_PROJECT_BOOST = 1.15;
/** As large as the whole share of meaning, so that an exact error string or name beats anything merely like it. */
const VERBATIM_BONUS = 0.35;
const VERBATIM_CANDIDATES = 50;

type Search = Call<typeof memSearch>;

interface Meaning extends SemanticHits<IndexedEntry> {
  bestSections: Map<string, number>;
  unembedded: boolean;
}

@Injectable()
export class SearchHandler {
  constructor(
    private readonly table: EntryTable,
    private readonly keywordIndexes: KeywordIndexes,
    private readonly semanticIndex: SemanticIndex,
  ) {}

  @Handles(memSearch)
  async search(call: Search): Promise<ResultOf<typeof memSearch>> {
    const { caller, args } = call;
    const view = await this.table.viewFor(call, args);
    const index = await this.keywordIndexes.at(caller.workspace, call.head);
    const parts = [...index.parts.values()].filter(
      (part) =>
        canSee(caller, part) &&
        part.namespace === (args.namespace || part.namespace) &&
        part.project === (args.project ?? part.project),
    );
    const required = requiredLabels(args);
    const terms = queryTerms(args.query);

    const attempt = args.match === 'words' ? undefined : await this.byMeaning(call, index, parts, required);
    const [meaning, outage] = typeof attempt === 'string' ? [undefined, attempt] : [attempt, undefined];
    if (outage && args.match === 'meaning') {
      throw new MindError('unavailable', `Search by meaning is unavailable: ${outage}.`, {
        hint: 'Call again without match.',
      });
    }
    const passes = ({ labels }: IndexedEntry): boolean => required.every((label) => labels.includes(label));
    const words =
      args.match === 'meaning'
        ? undefined
        : Bm25Index.search(
            parts.map((part) => part.index),
            terms,
            passes,
          );
    const ranked = await this.rank(call, view, words, meaning);

    const offset = Number(args.cursor ?? 0);
    const wanted = ranked.slice(offset, offset + (args.limit ?? SEARCH_PAGE) + 1);
    const rows = new Map((await view.byIds(wanted.map(({ doc }) => doc.id))).map((row) => [row.id, row]));
    const results = await mapPaced(wanted, ({ doc, score }) => {
      const row = rows.get(doc.id);
      if (!row) return [];
      const snippet = snippetOf(sectionsOfEntry(row), terms, meaning?.bestSections.get(doc.id));
      const near = meaning?.bestSections.has(doc.id);
      const shares = words?.hits.some((hit) => hit.doc === doc);
      const matched = near && shares ? ('both' as const) : near ? ('meaning' as const) : ('words' as const);
      return [{ ...summaryOf(row), snippet, score: Number(score.toFixed(4)), matched }];
    });
    const { items, ...page } = cutPage(results.flat(), {
      limit: args.limit,
      defaultLimit: SEARCH_PAGE,
      cursorAfter: (_, count) => offset + count,
    });
    const lagging = meaning?.unembedded
      ? 'The newest entries are not embedded yet, and were matched by keyword only.'
      : undefined;
    return {
      results: items,
      mode: !meaning ? 'keyword' : words ? 'hybrid' : 'semantic',
      notice: outage ? `Searched by keyword only: ${outage}.` : lagging,
      ...page,
    };
  }

  /** The hits, or why there can be none. */
  private async byMeaning(
    { caller, args }: Search,
    index: KeywordIndex,
    parts: Part[],
    required: string[],
  ): Promise<Meaning | string> {
    const filter = [parts.map(({ label }) => label), ...required.map((label) => [label])];
    const answer = await this.semanticIndex.search(caller.workspace, args.query, filter, SEMANTIC_DEPTH);
    if ('unavailable' in answer) return answer.unavailable;
    const unembedded = parts.some((part) => part.index.size > 0 && part.latest > answer.embeddedUpTo);
    if (unembedded && answer.embeddedUpTo === 0) return 'no entry has been embedded yet';
    // The vectors of an entry's earlier text, still there until the new one is embedded, must not find it.
    const current = answer.hits.flatMap((hit) => {
      const doc = index.entries.get(hit.id);
      return doc?.position === hit.version ? [{ ...hit, doc }] : [];
    });
    return {
      hits: current,
      isEmbedded: (doc) => doc.position <= answer.embeddedUpTo,
      bestSections: new Map(current.map(({ id, section }) => [id, section])),
      unembedded,
    };
  }

  private async rank(
    { args, homeProject }: Search,
    view: EntryView,
    words: KeywordHits<IndexedEntry> | undefined,
    meaning: Meaning | undefined,
  ): Promise<Ranked<IndexedEntry>[]> {
    const complete = (words?.hits ?? [])
      .filter((hit) => hit.complete)
      .sort(bestFirst)
      .slice(0, VERBATIM_CANDIDATES);
    const verbatim =
      complete.length > 0
        ? await view.holding(
            args.query,
            complete.map(({ doc }) => doc.id),
          )
        : undefined;
    const ranked = fuse(words, meaning);
    for (const hit of ranked) {
      if (verbatim?.has(hit.doc.id)) hit.score += VERBATIM_BONUS;
      if (hit.doc.part.project === homeProject) hit.score *= HOME_PROJECT_BOOST;
    }
    return ranked.sort(bestFirst);
  }
}

/** Ties go to the newer entry, so that every replica gives one order. */
function bestFirst(a: Ranked<IndexedEntry>, b: Ranked<IndexedEntry>): number {
  return b.score - a.score || b.doc.position - a.doc.position;
}
