import { MindError } from '#contracts';

export function cancelled(): MindError {
  return new MindError('unavailable', 'The call was cancelled before it began. Nothing was changed.');
}
