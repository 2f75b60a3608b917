import { MindError } from '#contracts';
import { decideFrom } from '#platform/event-log';

/** `given(decider, ...events).when(command)` is `{events, result}`, or `{refused, message, ...}`. */
export function given(decider, ...history) {
  return {
    when(command) {
      const past = history.map((event) => ({ agent: 'earlier', at: '2026-01-01T00:00:00.000Z', ...event }));
      const decision = decideFrom(decider, past, command);
      return decision instanceof MindError
        ? { refused: decision.code, ...decision.toFailure().error }
        : decision;
    },
  };
}

/** The refusal that some work throws, as a plain object. */
export function refusalOf(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof MindError) return error.toFailure().error;
    throw error;
  }
  throw new Error('it was not refused');
}
