import { describe, expect, it } from 'vitest';
import { conflictsAmong } from './conflicts.js';

const LEAKS = 'Tokens leak through the session pool';
const TIGHT = "Tokens don't leak through the session pool";

/** `+a` is a supporting node, and `-a` a contradicting one. */
function hypothesis(origin, [statement, status, ...evidence]) {
  const nodes = (sign) =>
    evidence.filter((node) => node[0] === sign).map((node) => ({ node_id: node.slice(1), hash: 'h' }));
  return {
    origin,
    author: origin,
    statement,
    status,
    confidence: 0.5,
    supporting: nodes('+'),
    contradicting: nodes('-'),
  };
}
const reasons = async (a, b) =>
  (await conflictsAmong([hypothesis('a', a), hypothesis('b', b)])).map(({ reason }) => reason);

describe('two hypotheses', () => {
  it.each([
    ['evidence', [LEAKS, 'investigating', '+p'], ['The cause is elsewhere', 'investigating', '-p']],
    ['evidence', [LEAKS, 'investigating', '+p'], [TIGHT, 'investigating', '+p']],
    ['status', [LEAKS, 'confirmed'], ['tokens leak through session pools', 'refuted']],
    ['status', [LEAKS, 'confirmed', '+p'], [`${LEAKS} on logout`, 'rejected', '+p']],
    ['status', [LEAKS, 'confirmed'], [TIGHT, 'confirmed']],
    ['statement', [LEAKS, 'investigating'], [TIGHT, 'investigating']],
  ])('conflict in their %s: %j, %j', async (reason, a, b) => {
    expect([await reasons(a, b), await reasons(b, a)]).toEqual([[reason], [reason]]);
  });

  it.each([
    [
      [LEAKS, 'confirmed', '+p'],
      [LEAKS, 'confirmed', '+p'],
    ],
    [
      [LEAKS, 'confirmed', '+p'],
      [LEAKS, 'investigating', '+p'],
    ],
    [
      [LEAKS, 'confirmed', '+p'],
      ['Sessions are never cleared', 'confirmed', '+p'],
    ],
    [
      [LEAKS, 'refuted', '-p'],
      [TIGHT, 'confirmed', '+p'],
    ],
    [
      [LEAKS, 'refuted'],
      [TIGHT, 'investigating'],
    ],
    [
      [LEAKS, 'investigating', '+p', '-p'],
      [LEAKS, 'investigating', '+p', '-p'],
    ],
    [
      [LEAKS, 'confirmed'],
      ['Tokens leak through the worker pool', 'refuted'],
    ],
    [
      [LEAKS, 'confirmed', '+p'],
      ['The clock is skewed', 'refuted', '+p'],
    ],
    [
      ['Rate limiter missing from auth chain', 'confirmed', '+p'],
      ['There is no rate limiter in the auth chain', 'confirmed', '+p'],
    ],
    [
      ['login does not validate the token', 'confirmed', '+p'],
      ['login skips token validation', 'confirmed', '+p'],
    ],
    [
      [LEAKS, 'confirmed'],
      [`${LEAKS}, not the cache`, 'confirmed'],
    ],
    [
      ['The leak is in login', 'confirmed', '+p'],
      ['The leak is in logout', 'refuted', '+p'],
    ],
  ])('do not conflict: %j, %j', async (a, b) => {
    expect([await reasons(a, b), await reasons(b, a)]).toEqual([[], []]);
  });

  it('of one trail are never set against each other', async () => {
    expect(
      await conflictsAmong([
        hypothesis('a', [LEAKS, 'confirmed', '+p']),
        hypothesis('a', [TIGHT, 'confirmed', '+p']),
      ]),
    ).toEqual([]);
  });
});
