import { describe } from 'vitest';
import { reasoning } from './coordination/reasoning.suite.js';
import { threads } from './coordination/threads.suite.js';
import { sharedFleet, TOPOLOGIES } from './harness.js';

describe.each(TOPOLOGIES)('on %s', (topology) => {
  const shared = sharedFleet(topology);
  threads(shared, topology);
  reasoning(shared);
});
