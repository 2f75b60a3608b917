import { type DatabaseStatus, messageOf } from '#contracts';
import type { Stage } from './faults.js';
import { eventually } from './rig.js';

const WORDS: Partial<Record<DatabaseStatus['state'], RegExp>> = {
  full: /disk.* is full/,
  read_only: /read-only/,
};

/** The checker does not know this write, and no agent can see it. */
function write({ admin }: Stage): Promise<unknown> {
  return admin.call('mem_add', {
    content: 'A probe',
    new: true,
    namespace: 'agent-runtime:probe',
    agent_id: 'probe',
  });
}

export async function expectRefusal(stage: Stage, state: keyof typeof WORDS): Promise<void> {
  const answer = await write(stage).then(() => 'a result', messageOf);
  if (!WORDS[state]?.test(answer))
    stage.mishaps.push(`a write to a database that is ${state} got: ${answer}`);
}

/** While the database takes no writes, each is refused with the cause, reads go on, and the probes say so. */
export async function expectLimitedService(stage: Stage, state: keyof typeof WORDS): Promise<void> {
  const { admin, fleet, mishaps } = stage;
  await expectRefusal(stage, state);
  // By an agent that has not been seen before, which a read would like to note.
  const read = await admin.call('key_list', { agent_id: `reader-${state}` }).then(() => undefined, messageOf);
  if (read) mishaps.push(`a read of a database that is ${state} got: ${read}`);
  const { status, database } = await admin.call('health', {});
  if (status === 'ok' || database.state !== state)
    mishaps.push(`health says ${status} and ${database.state} of a database that is ${state}`);
  if (await fleet.of('gateway')[0]?.isReady()) mishaps.push(`/readyz passes a database that is ${state}`);
  const forReads = await fetch(`${fleet.url}/readyz`, { headers: { 'x-mind-ready-for': 'reads' } });
  if (!forReads.ok) mishaps.push(`/readyz for reads fails a database that is ${state}`);
}

/** Once the cause has gone, health recovers by itself, and from then on writes are taken. */
export async function expectService(stage: Stage): Promise<void> {
  const isUp = await eventually(async () => (await stage.admin.call('health', {})).database.state === 'up');
  const answer = isUp ? await write(stage).then(() => undefined, messageOf) : 'health did not recover';
  if (answer) stage.mishaps.push(`service did not resume: ${answer}`);
}
