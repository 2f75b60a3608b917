import { MindError, nearestName, OPERATIONS } from '#contracts';

export function unknownOperation(typed: string, code: 'not_found' | 'invalid'): MindError {
  const names = OPERATIONS.map(({ name }) => name);
  const nearest = nearestName(typed, names) ?? nearestName(`mem_${typed}`, names);
  return new MindError(code, `There is no operation called ${typed.slice(0, 60).toWellFormed()}.`, {
    hint: `${nearest ? `Did you mean ${nearest}? ` : ''}Call mem_do with the action help for a list.`,
  });
}
