import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { splitList } from '#contracts';
import { scratchFolder } from '#tools/stack';
import { check } from './checks/check.js';
import { CLUSTER } from './cluster-faults.js';
import { PLANTS } from './plants.js';
import { report } from './report.js';
import { runFaults } from './run.js';
import { SOLO } from './solo.js';

function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const {
  seed = randomInt(1e9),
  solo,
  kinds,
  faults = (kinds ?? (solo ? SOLO : CLUSTER).kinds).length,
  think,
  databaseTimeout,
  plant,
} = new Command('npm run faults --')
  .description('Load a fleet while faults strike it, then check its history.')
  .option('--solo', 'solo and the faults of its disk, in place of a cluster')
  .option('--kinds <kinds>', 'only these faults, in turn, with commas between them', splitList)
  .option(
    '--seed <n>',
    'decides the faults and what each agent sets out to do (default: a new one)',
    wholeNumber,
  )
  .option('--faults <n>', 'how many; the default is each kind once', wholeNumber)
  .option('--think <ms>', "the mean pause between an agent's actions", wholeNumber, 400)
  .option('--database-timeout <duration>', "the services' MIND_DATABASE_TIMEOUT", '14s')
  .addOption(
    new Option('--plant <bug>', 'put a bug into the fleet, to see the checker fail').choices(
      Object.keys(PLANTS),
    ),
  )
  .parse()
  .opts<{
    seed?: number;
    solo?: boolean;
    kinds?: string[];
    faults?: number;
    think: number;
    databaseTimeout: string;
    plant?: string;
  }>();

const say = (line: string): void =>
  console.log(`${(performance.now() / 1_000).toFixed(0).padStart(5)} s  ${line}`);
const cleanUps: (() => unknown)[] = [];
let cleaning: Promise<void> | undefined;
const cleanUp = (): Promise<void> =>
  (cleaning ??= (async () => {
    while (cleanUps.length > 0) await cleanUps.pop()?.();
  })());
// The servers and services are in process groups of their own, which Ctrl-C does not reach.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => void cleanUp().then(() => process.exit(130)));

const qdrant = process.env.MIND_QDRANT_URL ? 'the Qdrant of MIND_QDRANT_URL' : 'a stand-in for Qdrant';
const vectors = solo ? "solo's database" : qdrant;
console.log(`seed ${seed}, ${faults} faults, vectors in ${vectors}${plant ? `, planted bug: ${plant}` : ''}`);
try {
  const options = {
    seed,
    kinds,
    faults,
    thinkMs: think,
    databaseTimeout,
    plant: PLANTS[plant ?? ''],
    say,
    cleanUps,
  };
  const evidence = await (solo ? runFaults(SOLO, options) : runFaults(CLUSTER, options));
  const findings = check(evidence);
  console.log(`\n${report(evidence, findings)}\n`);
  if (Object.values(findings).some(({ violations }) => violations.length > 0)) {
    const file = join(scratchFolder('faults'), 'evidence.json');
    writeFileSync(file, JSON.stringify({ findings, ...evidence }));
    say(`seed ${seed} failed. The history, the log and both states are in ${file}`);
    process.exitCode = 1;
  } else say(`seed ${seed} passed`);
} finally {
  await cleanUp();
}
