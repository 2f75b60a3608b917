import type { Tool } from '@modelcontextprotocol/server';
import type { z } from 'zod';
import {
  hasRole,
  inputSchemaOf,
  type Operation,
  OPERATIONS,
  type Role,
  TOOL_MODES,
  type ToolMode,
} from '#contracts';
import { MEM_DO } from './mem-do.js';

const SIZES = new Set(['minLength', 'maxLength', 'minItems', 'maxItems']);

/** They would take a fifth of the list's tokens, and a refusal names the limit anyway. */
function withoutSizes(schema: object): Tool['inputSchema'] {
  return JSON.parse(
    JSON.stringify(schema, (key, value: unknown) => (SIZES.has(key) ? undefined : value)),
  ) as Tool['inputSchema'];
}

function toolFor(name: string, description: string, input: z.ZodType, effect: Operation['effect']): Tool {
  return {
    name,
    description,
    // No output schema: clients hand it to the model, where it would double the cost of every tool.
    inputSchema: withoutSizes(inputSchemaOf(input)),
    annotations: {
      readOnlyHint: effect === 'reads',
      destructiveHint: effect === 'changes',
      idempotentHint: effect === 'reads',
      openWorldHint: false,
    },
  };
}

/** What a key is shown in a mode. It can call any operation of its role, listed or not. */
export function toolsFor(mode: ToolMode, role: Role): Tool[] {
  const listed = OPERATIONS.filter(
    (operation) =>
      TOOL_MODES.indexOf(operation.listedFrom) <= TOOL_MODES.indexOf(mode) && hasRole(role, operation.role),
  );
  return [
    ...listed.map(({ name, description, input, effect }) => toolFor(name, description, input, effect)),
    toolFor(MEM_DO.name, MEM_DO.description, MEM_DO.input, role === 'reader' ? 'reads' : 'changes'),
  ];
}
