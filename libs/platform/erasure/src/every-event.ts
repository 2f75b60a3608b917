import type { RecordedEvent } from '#contracts';
import { BATCH_EVENTS, type LogReader, type Selection } from '#platform/event-log';

/** Oldest first, a batch at a time. Memory holds only what is live, so an erasure looks for copies in the log. */
export async function* everyEvent(
  reader: LogReader,
  workspace: string,
  selection: Omit<Selection, 'limit' | 'newestFirst'>,
): AsyncGenerator<RecordedEvent> {
  let { after } = selection;
  for (;;) {
    const events = await reader.select(workspace, { ...selection, after, limit: BATCH_EVENTS });
    yield* events;
    if (events.length < BATCH_EVENTS) return;
    after = events.at(-1)?.position;
  }
}
