import { z } from 'zod';
import { defineOperation } from '../operation.js';
import { pageArguments, pageResult } from '../paging.js';
import {
  directReceipt,
  ENTRY_PAGE,
  entryId,
  ifAsSeen,
  ifUnchanged,
  memoryTraits as memory,
  PROPOSAL_STATES,
  reasonSchema,
  receipt,
  refReport,
  revised,
  seenCode,
} from './entries.js';

const changes = { ...memory, role: 'agent', effect: 'changes' } as const;
const withdrawn = z.object({ id: z.string(), ...directReceipt.shape });

export const memAck = defineOperation({
  ...changes,
  name: 'mem_ack',
  description:
    'Say that a stale entry is still right for the code as it stands in a view. Other views are not affected. Pass the version and the code that you saw. A reviewed runbook needs a reviewer.',
  listedFrom: 'standard',
  input: { id: entryId, ...ifAsSeen },
  output: z.object({
    id: z.string(),
    version: z.int(),
    refs: z.array(refReport),
    code: seenCode.optional(),
    ...directReceipt.shape,
  }),
});

export const memRetire = defineOperation({
  ...changes,
  name: 'mem_retire',
  description: 'Hide an entry that is no longer true. It can still be read, and found with all.',
  listedFrom: 'standard',
  input: {
    id: entryId,
    why: reasonSchema,
    by: entryId.optional().describe('The entry that replaces it.'),
    ...ifAsSeen,
  },
  output: withdrawn,
});

export const memRemove = defineOperation({
  ...changes,
  name: 'mem_remove',
  description: 'Delete an entry. It stays in the history, and mem_revert brings it back.',
  input: {
    id: entryId,
    reason: reasonSchema,
    yes: z.boolean().optional().describe('Even if it is a runbook, or other entries link to it.'),
    ...ifUnchanged,
  },
  output: withdrawn,
});

export const memRevert = defineOperation({
  ...changes,
  name: 'mem_revert',
  description: 'Make an earlier version the newest, or bring back an entry that was retired or removed.',
  input: {
    id: entryId,
    version: z
      .int()
      .min(1)
      .optional()
      .describe('Default: the one before the latest, or the latest of an entry that is gone.'),
    ...ifUnchanged,
  },
  output: revised,
});

export const memErase = defineOperation({
  ...changes,
  name: 'mem_erase',
  description:
    "Destroy an entry's text for good: every version, its shared copies, its proposals and its vectors. The history keeps that it was done.",
  role: 'admin',
  deadlineMs: 60_000,
  input: { id: entryId, reason: reasonSchema.optional().describe('It is kept, so do not quote the entry.') },
  output: z.object({ erased: z.array(z.string()).describe('The entry and its copies.') }),
});

export const entryChange = z.object({
  position: z.int(),
  id: z.string(),
  action: z.string().describe('Such as recorded, revised, acknowledged or retired.'),
  version: z.int(),
  title: z.string().nullable().describe('Null once erased.'),
  agent: z.string(),
  at: z.string(),
  cross_project: z.boolean().describe("Made from another project than the entry's owner."),
  from_project: z.string().optional(),
  reverted_to: z.int().optional(),
  proposal_id: z.string().optional(),
  reason: z.string().optional(),
});

export const memHistory = defineOperation({
  ...memory,
  name: 'mem_history',
  description: 'List who changed an entry and when, newest first. Without an id, the changes to all entries.',
  role: 'reader',
  effect: 'reads',
  input: { id: entryId.optional(), ...pageArguments(ENTRY_PAGE) },
  output: z.object({ history: z.array(entryChange), ...pageResult }),
});

const proposals = { category: 'proposals', service: 'memory' } as const;
const proposal = z.object({
  proposal_id: z.string(),
  entry_id: z.string(),
  title: z.string(),
  state: z.enum(PROPOSAL_STATES),
  author: z.string(),
  proposed_at: z.string(),
  base_version: z.int().describe('The version that it changes.'),
  outdated: z.boolean().describe('The entry has changed since, so it cannot be accepted.'),
  decided_by: z.string().nullable(),
});
const decision = { proposal_id: entryId, reason: reasonSchema.optional() };
const decided = z.object({ proposal_id: z.string(), id: z.string(), version: z.int(), ...receipt.shape });

export const proposalList = defineOperation({
  ...proposals,
  name: 'proposal_list',
  description: 'List the changes to runbooks that await review, newest first.',
  role: 'reader',
  effect: 'reads',
  input: { all: z.boolean().optional().describe('Decided ones too.'), ...pageArguments(ENTRY_PAGE) },
  output: z.object({ proposals: z.array(proposal), ...pageResult }),
});

export const proposalRead = defineOperation({
  ...proposals,
  name: 'proposal_read',
  description: 'Read a proposal, with its difference from the version that it changes.',
  role: 'reader',
  effect: 'reads',
  input: { proposal_id: entryId, whole: z.boolean().optional().describe('All of it, however long.') },
  output: z.object({
    ...proposal.shape,
    content: z.string(),
    diff: z.string(),
    reason: z.string().optional(),
    truncated: z.boolean(),
  }),
});

export const proposalAccept = defineOperation({
  ...proposals,
  name: 'proposal_accept',
  description: "Make another agent's proposal the runbook's next version.",
  role: 'reviewer',
  effect: 'changes',
  input: decision,
  output: decided,
});

export const proposalReject = defineOperation({
  ...proposals,
  name: 'proposal_reject',
  description: "Turn down another agent's proposal.",
  role: 'reviewer',
  effect: 'changes',
  input: decision,
  output: decided,
});
