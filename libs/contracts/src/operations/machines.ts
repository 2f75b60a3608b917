import { z } from 'zod';
import { MindError } from '../errors.js';
import { nameSchema } from '../names.js';
import { defineOperation, type Role } from '../operation.js';

export const MACHINE_LIMITS = {
  nameLength: 32,
  prefixLength: 60,
  /** Names that one key may give to machines, unless it is an admin's. */
  registrations: 1_000,
  inheritedNames: 1_000,
} as const;

const forSetup = { category: 'access', service: 'gateway', role: 'reader' } as const;

export const machineNameSchema = z
  .string()
  .trim()
  .max(MACHINE_LIMITS.nameLength)
  .regex(
    /^[A-Za-z\d][\w.-]*$/,
    'may hold only A-Z, a-z, digits and _ . -, and starts with a letter or a digit',
  );

/** A reviewer who could take a second name could accept its own proposals. An admin can make any key anyway. */
export function refusalToSetUp(role: Role): MindError | undefined {
  if (role !== 'reviewer') return undefined;
  return new MindError(
    'forbidden',
    "This is a reviewer's key, with which agents could accept their own proposals.",
    {
      hint: 'Give a key of the role agent.',
    },
  );
}

export const machineJoin = defineOperation({
  ...forSetup,
  name: 'machine_join',
  description:
    "Derive a key that speaks only as one machine's agents. The machine's earlier keys are revoked.",
  effect: 'adds',
  deadlineMs: 60_000,
  screensItself: ['proof'],
  input: {
    proof: z
      .string()
      .regex(/^[\da-f]{64}$/, 'must be 64 hex digits')
      .describe('Random, and known only to the machine. With it, the machine gets its prefix back.'),
    name: machineNameSchema.describe('What a new machine would like to be called.'),
    rename: z.boolean().optional().describe('Go by name even if the machine has had another.'),
    stand_in: nameSchema
      .max(MACHINE_LIMITS.prefixLength)
      .optional()
      .describe('The prefix that its agents used while it had no key of its own.'),
    inherit: z.boolean().optional().describe("Keep the names that the machine's format 1 key has used."),
    inherit_from: z.string().max(64).optional().describe("That key's id. Default: the calling key."),
    narrow: z
      .boolean()
      .optional()
      .describe("The calling key, which format 1's setup made, itself becomes the machine's key."),
  },
  output: z.object({
    key_id: z.string(),
    key: z.string(),
    prefix: z.string(),
    notice: z.string().optional(),
  }),
});

export const machineLeave = defineOperation({
  ...forSetup,
  name: 'machine_leave',
  description: "Revoke the calling key, which is a machine's. The machine keeps its prefix.",
  effect: 'changes',
  input: {},
  output: z.object({ key_id: z.string() }),
});

export const INTERNAL_MACHINE_OPERATIONS = [machineJoin, machineLeave] as const;
