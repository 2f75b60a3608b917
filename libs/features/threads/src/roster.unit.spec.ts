import { expect, it } from 'vitest';
import { withExitedRoles } from './roster.js';

const bridge = (exitedAt) => ({ checkout: 'shop-1', checkedInAt: 1, exitedAt });
const role = (seenAt) => ({ checkout: 'shop-1', checkedInAt: null, seenAt, state: 'working' });

it.each([
  ['has exited with the last bridge in its checkout', [role(5_000), bridge(2_000), bridge(9_000)], 'exited'],
  ['works on while one runs', [role(5_000), bridge(9_000), bridge(null)], 'working'],
  ['works on if it has called since', [role(20_000), bridge(9_000)], 'working'],
  ['works on where no bridge has been', [role(5_000)], 'working'],
])('a role %s', (_, presences, state) => {
  expect(withExitedRoles(presences)[0].state).toBe(state);
});
