import { randomUUID } from 'node:crypto';
import { CODE_SAMPLES } from './code/samples.js';
import { coordinationSamples } from './coordination/samples.js';
import { FLEET_SAMPLES } from './fleet/samples.js';
import { investigationSamples } from './investigations/samples.js';
import { librarianSamples } from './librarian/samples.js';
import { memorySamples } from './memory/samples.js';

/** Fills a workspace, and gives arguments that hold there for each operation that needs any, in the catalogue's order. */
export async function everySample(call) {
  await call('ingest', CODE_SAMPLES.ingest);
  const { key_id } = await call('key_create', { name: 'doomed' });
  const workspace = { name: `w-${randomUUID()}` };
  return {
    ...(await memorySamples(call)),
    ...(await coordinationSamples(call)),
    ...(await investigationSamples(call)),
    ...(await librarianSamples(call)),
    erase: { id: (await call('mem_add', { content: 'to be erased', new: true })).id },
    workspace_create: workspace,
    workspace_rekey: workspace,
    key_create: { name: 'k' },
    key_revoke: { key_id },
    ...CODE_SAMPLES,
    project_add: { name: 'other' },
    ...FLEET_SAMPLES,
    hints: { project: 'code', prompt: 'error', paths: ['a.ts'] },
  };
}
