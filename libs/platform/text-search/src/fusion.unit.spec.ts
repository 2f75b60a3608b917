import { expect, it } from 'vitest';
import { fuse } from './fusion.js';

const words = (fullMatchScore, scores) => ({
  fullMatchScore,
  hits: Object.entries(scores).map(([doc, score]) => ({ doc, score, length: doc === 'manual' ? 5_000 : 20 })),
});
const meaning = (similarities, unembedded = []) => ({
  hits: Object.entries(similarities).map(([doc, similarity]) => ({ doc, similarity })),
  isEmbedded: (doc) => !unembedded.includes(doc),
});
const order = (ranked) => ranked.sort((a, b) => b.score - a.score).map(({ doc }) => doc);

it('puts first what both halves found', () => {
  expect(order(fuse(words(10, { a: 10, b: 9 }), meaning({ c: 0.8, b: 0.7 })))).toEqual(['b', 'a', 'c']);
});

it('does not let one stray word of a long query outrank the best match by meaning', () => {
  expect(order(fuse(words(20, { stray: 2 }), meaning({ paraphrase: 0.5, stray: 0.1 })))).toEqual([
    'paraphrase',
    'stray',
  ]);
});

it("does not let a query's words, scattered over a long text, outrank a note that means it", () => {
  expect(order(fuse(words(10, { manual: 10 }), meaning({ note: 0.5, manual: 0.2 })))).toEqual([
    'note',
    'manual',
  ]);
});

it('does not hold it against an entry that it has no vector yet', () => {
  expect(order(fuse(words(10, { fresh: 10, old: 8 }), meaning({ old: 0.9 }, ['fresh'])))).toEqual([
    'fresh',
    'old',
  ]);
});

it('leaves out what points away from the query', () => {
  expect(order(fuse(undefined, meaning({ near: 0.4, opposed: -0.1 })))).toEqual(['near']);
});
