import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { defineOperation } from '../operation.js';
import { idSchema, ofGraph } from './code-fields.js';

export const lockKeep = defineOperation({
  ...ofGraph,
  name: 'lock_keep',
  category: 'locks',
  description: 'Renew the locks of a bridge whose agent is at work. `mind mcp` calls this by itself.',
  role: 'agent',
  effect: 'adds',
  input: {
    checkout: idSchema
      .optional()
      .describe('Also keep what that agent has claimed there with the mind command.'),
    held: z
      .array(idSchema)
      .max(LIMITS.locksKept)
      .optional()
      .describe(
        'Those that it has taken or kept. One that lapsed while it was cut off is taken up again, if still free.',
      ),
  },
  output: z.object({ held: z.array(z.string()), again_in_ms: z.int().describe('When to call next.') }),
});
