import { z } from 'zod';
import { branchSchema } from '../code.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';

export const CHECK_IN_SECONDS = 10;

/** From the most present to the least. */
export const PRESENCE_STATES = ['working', 'idle', 'away', 'exited', 'removed'] as const;
export type PresenceState = (typeof PRESENCE_STATES)[number];

export const listedAgent = z.object({
  agent_id: z.string(),
  you: z.literal(true).optional(),
  active: z.boolean().describe('It is working or idle.'),
  state: z
    .enum(PRESENCE_STATES)
    .describe(
      'idle: its bridge runs. away: it has none, and has not called lately. removed: its worktree is gone.',
    ),
  machine: z.string().optional(),
  tool: z.string().optional(),
  project: z.string().optional(),
  branch: z.string().optional(),
  checkout: z.string().optional(),
  task: z.string().optional().describe('That of its latest brief.'),
  claims: z
    .array(z.object({ lock_id: z.string(), name: z.string().optional(), nodes: z.array(z.string()) }))
    .optional(),
  more_claims: z.int().optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  version: z.string().optional(),
  skills: z.array(z.string()).optional(),
  last_seen: z.string().nullable().describe('Null if not in the last day.'),
});
export type ListedAgent = z.infer<typeof listedAgent>;

const doubtfulRecipient = z.object({
  agent_id: z.string(),
  reason: z.enum(['unknown', 'removed', 'unattended']),
  nearest: z.array(z.string()).describe('Known names that are like it.'),
});
export type DoubtfulRecipient = z.infer<typeof doubtfulRecipient>;

export const doubtfulRecipients = z
  .array(doubtfulRecipient)
  .optional()
  .describe('Recipients that may never read it.');

export const agentCheckIn = defineOperation({
  name: 'agent_check_in',
  description: `Say that an agent is running, and where. A bridge does so every ${CHECK_IN_SECONDS} seconds. It does not count as work.`,
  category: 'threads',
  service: 'gateway',
  // A reader's agent is listed by its calls too, and this stores as little.
  role: 'reader',
  effect: 'adds',
  input: {
    tool: nameSchema.optional().describe('The program that runs the agent.'),
    branch: branchSchema.optional(),
    checkout: nameSchema.optional().describe("The id of the agent's checkout."),
    uptime_secs: z
      .number()
      .min(0)
      .max(1e9)
      .optional()
      .describe('How long it has run, which tells a restart.'),
    leaving: z.boolean().optional().describe('The agent is exiting.'),
  },
  output: z.object({ agent_id: z.string() }),
});
