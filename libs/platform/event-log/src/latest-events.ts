import type { Head, RecordedEvent, Topic } from '#contracts';
import type { Database } from '#platform/database';
import { Follower } from './follower.js';
import { type LogReader, readBatch, targetOf } from './log-reader.js';

type ByStream = Map<string, RecordedEvent>;

/** The last event of each stream of a small topic whose events restate, in memory. The head tells when it is out of date. */
export class LatestEvents {
  private readonly loaded = new Map<string, { events: ByStream; follower: Follower }>();

  constructor(
    private readonly database: Database,
    private readonly reader: LogReader,
    private readonly topic: Topic,
  ) {}

  async at(workspace: string, head: Head): Promise<ReadonlyMap<string, RecordedEvent>> {
    const loaded = this.loaded.get(workspace) ?? this.begin(workspace);
    await loaded.follower.reach(targetOf(head, [this.topic]));
    return loaded.events;
  }

  private begin(workspace: string): { events: ByStream; follower: Follower } {
    const events: ByStream = new Map();
    const follower = new Follower(`list of ${this.topic}`, async (after, target) => {
      const batch = await (after === 0
        ? this.reader.latestOfEach(workspace, this.topic, target)
        : readBatch(this.database, workspace, [this.topic], after));
      for (const event of batch) events.set(event.stream, event);
      return batch.at(-1)?.position ?? after;
    });
    this.loaded.set(workspace, { events, follower });
    return { events, follower };
  }
}
