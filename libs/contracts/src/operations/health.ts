import { z } from 'zod';
import { defineOperation, ROLES, SERVICES } from '../operation.js';

export const embeddingsStatus = z.object({
  model: z.string().nullable(),
  state: z.enum(['ready', 'loading', 'down', 'off']),
  dimension: z.int().nullable(),
  backlog: z.int().describe('What can be found by keyword but not yet by meaning.'),
  refused: z.int().describe('Sections that the model refused to embed.'),
  error: z.string().optional(),
});

export const serviceStatus = z.object({
  state: z.enum(['up', 'stuck', 'down']),
  lag: z.int().nullable().describe('Log positions that its projections have yet to pass.'),
  error: z.string().optional(),
});

const databaseStatus = z.object({
  state: z.enum(['up', 'full', 'read_only', 'damaged', 'exhausted', 'down']),
  error: z.string().optional(),
});
export type DatabaseStatus = z.output<typeof databaseStatus>;

export const health = defineOperation({
  category: 'access',
  service: 'gateway',
  name: 'health',
  description:
    'Show the state of the database and each service, the embedding backlog, and who was active in the last day.',
  role: 'reader',
  effect: 'reads',
  listedFrom: 'standard',
  input: {},
  output: z.object({
    status: z.enum(['ok', 'degraded']),
    workspace: z.string(),
    caller: z
      .object({ key_id: z.string(), role: z.enum(ROLES), agent: z.string() })
      .describe('The key of this call, and the agent that it spoke as.'),
    position: z.int(),
    agents: z
      .array(z.object({ agent_id: z.string(), last_seen: z.string() }))
      .describe('The 50 most recent.'),
    agent_count: z.int(),
    embeddings: embeddingsStatus.nullable().describe('Null while the memory service is down.'),
    code_embeddings: embeddingsStatus
      .nullable()
      .describe('Of symbols. Null while the graph service is down.'),
    database: databaseStatus.describe('It is up if it takes writes.'),
    backup_error: z.string().optional().describe("What is wrong with solo's own backup of this workspace."),
    rewound: z
      .object({ at: z.string(), kept: z.int(), lost_up_to: z.int() })
      .optional()
      .describe('For a week after the database went back in time: when, and which log positions were lost.'),
    services: z.record(z.enum(SERVICES), serviceStatus),
  }),
});
