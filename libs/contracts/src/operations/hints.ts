import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nameSchema } from '../names.js';
import { defineOperation, ROLES } from '../operation.js';
import { inView } from './code-fields.js';

export const HINTED = { suggestions: 3, staleIds: 500, claims: 20, paths: 100, messages: 100 };

const PARTS = ['entries', 'stale', 'unread'] as const;
const reads = { category: 'memory', role: 'reader', effect: 'reads' } as const;

const ofEntries = {
  parts: z
    .array(z.enum(PARTS))
    .max(PARTS.length)
    .optional()
    .describe('The counts wanted. Default: all three.'),
  prompt: z.string().max(LIMITS.queryLength).optional().describe('To suggest entries for. It is not kept.'),
  ...inView,
};

const ofClaims = {
  paths: z
    .array(z.string().max(LIMITS.pathLength))
    .max(HINTED.paths)
    .optional()
    .describe('Files about to be edited.'),
  checkouts: z
    .array(z.string().max(LIMITS.nameLength))
    .max(2)
    .optional()
    .describe('Those that the agent works in.'),
  kept_by: nameSchema
    .optional()
    .describe(
      "The name of the agent's bridge, where it speaks under another. The claims that it keeps are the agent's own.",
    ),
};

const fromMemory = {
  entries: z.int().optional().describe("The count of the project's active entries."),
  stale: z
    .object({ ids: z.array(z.string()), total: z.int() })
    .optional()
    .describe(`The project's newest ${HINTED.staleIds}.`),
  suggested: z.array(z.string()).optional().describe('Entries that share telling words with the prompt.'),
};

const claims = z.array(
  z.object({
    lock_id: z.string(),
    path: z.string(),
    whole: z.boolean().describe('False if only symbols in the file are claimed.'),
    seconds_left: z.int(),
  }),
);
export type ClaimHint = z.infer<typeof claims>[number];

export const hints = defineOperation({
  ...reads,
  name: 'hints',
  description:
    "What a hook tells an agent, as ids and counts with none of other agents' text. A part whose service is late is left out.",
  service: 'gateway',
  input: {
    ...ofEntries,
    ...ofClaims,
    within_ms: z
      .int()
      .min(1)
      .max(60_000)
      .optional()
      .describe('How long to wait for each part. Default 5000.'),
  },
  waitsMs: ({ within_ms }) => Number(within_ms ?? 0),
  output: z.object({
    role: z.enum(ROLES).describe("The key's."),
    ...fromMemory,
    unread: z.int().optional(),
    unread_ids: z.array(z.string()).optional().describe(`The oldest ${HINTED.messages} unread messages.`),
    claims: claims.optional().describe("Other agents' claims in those files."),
  }),
});
export type Hints = z.infer<typeof hints.output>;

/** Between services only. */
export const entryHints = defineOperation({
  ...reads,
  name: 'entry_hints',
  description: "The memory service's part of the hints.",
  service: 'memory',
  input: ofEntries,
  output: z.object(fromMemory),
});

/** Between services only. */
export const claimsOnFiles = defineOperation({
  ...reads,
  name: 'claims_on_files',
  description: "The graph service's part of the hints.",
  service: 'graph',
  input: ofClaims,
  output: z.object({ claims }),
});
