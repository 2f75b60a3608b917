import { MindError, nearestName, type Operation, OPERATIONS } from '#contracts';

const byName = new Map<string, Operation>(OPERATIONS.map((operation) => [operation.name, operation]));

/** Dotted names, with or without `m1nd.` before them, are other spellings. Listed names have no dots. */
export function canonicalName(typed: string): string {
  return typed
    .trim()
    .replace(/^m1nd[._]/, '')
    .replaceAll('.', '_');
}

export function operationNamed(typed: string): Operation | undefined {
  return byName.get(canonicalName(typed));
}

export function unknownOperation(typed: string, code: 'not_found' | 'invalid'): MindError {
  const nearest = nearestName(typed, [...byName.keys()]) ?? nearestName(`mem_${typed}`, [...byName.keys()]);
  return new MindError(code, `There is no operation called ${typed.slice(0, 60).toWellFormed()}.`, {
    hint: `${nearest ? `Did you mean ${nearest}? ` : ''}Call mem_do with the action help for a list.`,
  });
}
