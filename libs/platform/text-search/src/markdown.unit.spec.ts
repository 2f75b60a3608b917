import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sectionsOf } from './markdown.js';
import { clip, snippetOf } from './snippet.js';
import { queryTerms } from './terms.js';

it('splits at headings, but not at one inside a code fence', () => {
  const text =
    '# Title\n## Problem\nIt fails.\n```sh\n## not a heading\n```\n## Solution\nRetry.\n### Detail\nTwice.';
  expect(sectionsOf(text)).toEqual([
    '## Problem\nIt fails.\n```sh\n## not a heading\n```',
    '## Solution\nRetry.\n### Detail\nTwice.',
  ]);
});

it('cuts any long text into bounded, well-formed parts and loses nothing', () => {
  const piece = fc
    .tuple(fc.constantFrom('word ', 'End. ', '\n', '数据。', '😀', 'x'), fc.nat(900))
    .map(([unit, times]) => unit.repeat(times));
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 8 }), (pieces) => {
    const text = pieces.join('');
    const parts = sectionsOf(text);
    expect(parts.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    expect(parts.filter((part) => part.length > 1_500 || !part.isWellFormed())).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});

it('makes a bounded number of sections of a text that is all headings', () => {
  expect(sectionsOf('# a\nb\n'.repeat(16_000))).toHaveLength(96);
});

it('never clips through a character', () => {
  expect(clip('ab😀😀😀', 4)).toBe('ab…');
});

it('shows the passage that holds the query, or else the section that was nearest in meaning', () => {
  const sections = ['Alpha.', `${'Filler sentence here. '.repeat(30)}The needle is here.`, 'Gamma.'];
  expect(snippetOf(sections, queryTerms('needle'))).toBe('…The needle is here.');
  expect(snippetOf(sections, queryTerms('unrelated'), 2)).toBe('Gamma.');
});
