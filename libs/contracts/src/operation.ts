import { z } from 'zod';
import { nameSchema } from './names.js';

export const SERVICES = ['gateway', 'ingest', 'graph', 'memory', 'threads', 'librarian'] as const;
export type Service = (typeof SERVICES)[number];

/** In rising order: each role may do all that the ones before it may. */
export const ROLES = ['reader', 'agent', 'reviewer', 'admin', 'operator'] as const;
export type Role = (typeof ROLES)[number];

/** In rising order: each mode lists the tools of the ones before it too. */
export const TOOL_MODES = ['core', 'standard', 'full'] as const;
export type ToolMode = (typeof TOOL_MODES)[number];

export function hasRole(held: Role, required: Role): boolean {
  return ROLES.indexOf(held) >= ROLES.indexOf(required);
}

const everyCall = {
  agent_id: nameSchema.optional().describe('Omit unless told one.'),
  project: nameSchema.optional(),
};

const everyWrite = {
  idempotency_key: z.string().min(1).max(256).optional().describe('Makes a retry safe.'),
};

interface Traits {
  name: string;
  description: string;
  category: string;
  service: Service;
  role: Role;
  /** `adds` only appends; `changes` replaces or withdraws something that exists, and may be destructive. */
  effect: 'reads' | 'adds' | 'changes';
  /** The smallest MCP tool mode that lists it. */
  listedFrom: ToolMode;
  deadlineMs: number;
  /** How long a call may wait on purpose, on top of the deadline. */
  waitsMs?: (args: Record<string, unknown>) => number;
  /** Arguments that its service checks file by file, so that one secret or one binary does not refuse the rest. */
  screensItself?: readonly string[];
}

export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> extends Traits {
  input: Input;
  output: Output;
}

type Declaration<Shape, Output> = Omit<Traits, 'listedFrom' | 'deadlineMs'> &
  Partial<Traits> & { input: Shape; output: Output };

type InputOf<Shape extends z.ZodRawShape> = z.ZodObject<
  Shape & typeof everyCall & typeof everyWrite,
  z.core.$strict
>;

export function defineOperation<
  const Name extends string,
  Shape extends z.ZodRawShape,
  Output extends z.ZodType,
>(
  declaration: Declaration<Shape, Output> & { name: Name },
): Operation<InputOf<Shape>, Output> & { name: Name } {
  const common = { ...everyCall, ...(declaration.effect === 'reads' ? {} : everyWrite) };
  // Spread twice: the operation's own arguments come first, and its wording of a common one wins.
  const input = z.strictObject({ ...declaration.input, ...common, ...declaration.input }) as InputOf<Shape>;
  return { listedFrom: 'full', deadlineMs: 10_000, ...declaration, input };
}

export type CommonArgs = z.output<z.ZodObject<typeof everyCall & typeof everyWrite>>;
export type ArgsOf<Op extends Operation> = z.output<Op['input']>;
export type ResultOf<Op extends Operation> = z.output<Op['output']>;
