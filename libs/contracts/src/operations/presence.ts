import { z } from 'zod';
import { branchSchema } from '../code.js';
import { nameSchema } from '../names.js';
import { defineOperation } from '../operation.js';

export const CHECK_IN_SECONDS = 10;

/** From the most present to the least. */
export const PRESENCE_STATES = ['working', 'idle', 'away', 'exited', 'removed'] as const;
export type PresenceState = (typeof PRESENCE_STATES)[number];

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
    leaving: z.boolean().optional().describe('The agent is exiting.'),
  },
  output: z.object({ agent_id: z.string() }),
});

export const PRESENCE_OPERATIONS = [agentCheckIn] as const;

export const INTERNAL_PRESENCE_OPERATIONS = [] as const;
