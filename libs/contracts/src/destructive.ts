import type { Operation } from './operation.js';
import type { OperationName } from './operations/catalogue.js';

/** The operations with the effect `changes` that delete nothing, and overwrite nothing that cannot be had back. */
const LOSES_NOTHING = new Set<string>([
  // Earlier versions stay readable.
  'mem_update',
  'mem_ack',
  'mem_retire',
  'mem_revert',
  'mem_import',
  'proposal_accept',
  'update_node',
  'graph_import',
  // Mail that is read or archived stays readable, and a member can be added again.
  'agents',
  // They move or end the caller's own working state.
  'mem_session_end',
  'mem_agent_register',
  'lock_watch',
  'lock_rebase',
  'lock_renew',
  'lock_release',
  'perspective_follow',
  'perspective_back',
  'perspective_close',
  // A view is a copy of files that live elsewhere, and the next ingest restores it.
  'ingest',
  'ingest_commit',
  'view_settle',
  'project_add',
  'project_pull',
  // It only queues work again.
  'job_retry',
] satisfies OperationName[]);

/** Clients ask a person before they call such a tool. A new operation that changes things counts, until it is listed above. */
export function isDestructive({ name, effect }: Operation): boolean {
  return effect === 'changes' && !LOSES_NOTHING.has(name);
}
