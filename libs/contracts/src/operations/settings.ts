import { z } from 'zod';
import { defineOperation } from '../operation.js';

const access = { category: 'access', service: 'gateway' } as const;
const cosine = z.number().min(0).max(1);

/** In `allowed_remotes`, it stands for the host and organisation of each project's own remote. */
export const PROJECT_OWNERS = 'project-owners';

export const settingsSchema = z.object({
  review_runbooks: z.boolean().describe('A change to a shared runbook becomes a proposal.'),
  leases: z.boolean().describe('A burst of reasoning writes holds its branch for ten seconds.'),
  duplicate_at: cosine.describe('From this similarity, a new entry is refused as a duplicate.'),
  weak_below: cosine.describe('Below this similarity, a result found by meaning alone is marked weak.'),
  related_at: cosine.describe('From this similarity, entries count as related.'),
  schedule: z
    .string()
    .trim()
    .min(1)
    .max(100)
    .describe("When the librarian's upkeep runs: a time such as 03:00, five cron fields, or off."),
  time_zone: z.string().trim().min(1).max(100).describe('Of the schedule, such as Europe/Berlin.'),
  mask_patterns: z
    .array(z.string().min(1).max(500))
    .max(50)
    .describe("Regular expressions, in RE2's syntax, for what must not reach a model's server."),
  allowed_remotes: z
    .array(z.string().trim().min(1).max(500))
    .max(200)
    .describe(
      `Where a repository may be hosted for agents to send it unasked: ${PROJECT_OWNERS}, a host, an owner such as github.com/acme, or *.`,
    ),
});

export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  review_runbooks: false,
  leases: true,
  duplicate_at: 0.9,
  weak_below: 0.2,
  related_at: 0.35,
  schedule: '03:00',
  time_zone: 'UTC',
  mask_patterns: [],
  allowed_remotes: [PROJECT_OWNERS],
};

export const workspaceSettings = defineOperation({
  ...access,
  name: 'workspace_settings',
  description: "Show this workspace's settings.",
  role: 'reader',
  effect: 'reads',
  input: {},
  output: settingsSchema.partial({ mask_patterns: true, allowed_remotes: true }),
});

export const workspaceConfigure = defineOperation({
  ...access,
  name: 'workspace_configure',
  description: "Change this workspace's settings. What is not given stays as it is.",
  role: 'admin',
  effect: 'changes',
  input: settingsSchema.partial().shape,
  output: settingsSchema,
});
