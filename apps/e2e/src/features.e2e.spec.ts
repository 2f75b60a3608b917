import { describe } from 'vitest';
import { reasoning } from './coordination/reasoning.suite.js';
import { threads } from './coordination/threads.suite.js';
import { sharedFleet, TOPOLOGIES } from './harness.js';
import { commandLine } from './memory/command-line.suite.js';
import { entries } from './memory/entries.suite.js';
import { lifeCycle } from './memory/life-cycle.suite.js';
import { localCommands } from './memory/operator.suite.js';
import { privacy } from './memory/privacy.suite.js';
import { staleness } from './memory/staleness.suite.js';
import { transfer } from './memory/transfer.suite.js';

const SUITES = [
  entries,
  staleness,
  lifeCycle,
  privacy,
  transfer,
  commandLine,
  localCommands,
  threads,
  reasoning,
];

// They share one fleet, since starting one takes longer than most of them do.
describe.each(TOPOLOGIES)('on %s', (topology) => {
  const shared = sharedFleet(topology);
  for (const suite of SUITES) suite(shared, topology);
});
