import { fuse, type KeywordHits, type Ranked, type SemanticHits } from '#platform/text-search';
import { VERIFIED } from '../table/labels.js';
import type { IndexedEntry } from './keyword-index.js';

const HOME_PROJECT_BOOST = 1.15;
/** Enough to decide a near tie, and no more. */
const VERIFIED_BOOST = 1.05;
/** As large as the whole share of meaning, so that an exact error string or name beats anything merely like it. */
const VERBATIM_BONUS = 0.35;
const VERBATIM_CANDIDATES = 50;

/** Ties go to the newer entry, so that every replica gives one order. */
function bestFirst(a: Ranked<IndexedEntry>, b: Ranked<IndexedEntry>): number {
  return b.score - a.score || b.doc.position - a.doc.position;
}

/** The ids of the entries that may hold the query as it was typed. */
export function mayBeVerbatim(words: KeywordHits<IndexedEntry> | undefined): string[] {
  const complete = (words?.hits ?? []).filter((hit) => hit.complete).sort(bestFirst);
  return complete.slice(0, VERBATIM_CANDIDATES).map(({ doc }) => doc.id);
}

export function rank(
  words: KeywordHits<IndexedEntry> | undefined,
  meaning: SemanticHits<IndexedEntry> | undefined,
  verbatim: Set<string>,
  homeProject: string | undefined,
): Ranked<IndexedEntry>[] {
  const ranked = fuse(words, meaning);
  for (const hit of ranked) {
    if (verbatim.has(hit.doc.id)) hit.score += VERBATIM_BONUS;
    if (hit.doc.part.project === homeProject) hit.score *= HOME_PROJECT_BOOST;
    if (hit.doc.labels.includes(VERIFIED)) hit.score *= VERIFIED_BOOST;
  }
  return ranked.sort(bestFirst);
}
