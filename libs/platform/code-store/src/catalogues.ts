import { Injectable } from '@nestjs/common';
import type { Head } from '#contracts';
import { Database } from '#platform/database';
import { Follower, LogReader, readBatch, targetOf } from '#platform/event-log';
import { Catalogue } from './catalogue.js';

const TOPICS = ['sources'] as const;

/** Each workspace's catalogue, folded from the log in memory. The head tells when it is out of date. */
@Injectable()
export class Catalogues {
  private readonly loaded = new Map<string, { catalogue: Catalogue; follower: Follower }>();

  constructor(
    private readonly database: Database,
    private readonly reader: LogReader,
  ) {}

  async at(workspace: string, head: Head): Promise<Catalogue> {
    const loaded = this.loaded.get(workspace) ?? this.begin(workspace);
    await loaded.follower.reach(targetOf(head, TOPICS));
    return loaded.catalogue;
  }

  /** As of now, for work that no call has brought a head for. */
  async current(workspace: string): Promise<Catalogue> {
    return this.at(workspace, (await this.reader.head(workspace)) ?? { position: 0, topics: {} });
  }

  private begin(workspace: string): { catalogue: Catalogue; follower: Follower } {
    const catalogue = new Catalogue();
    const follower = new Follower('list of projects', async (after, target) => {
      const events = await (after === 0
        ? this.reader.latestOfEach(workspace, 'sources', target)
        : readBatch(this.database, workspace, TOPICS, after));
      for (const event of events) catalogue.evolve(event);
      return events.at(-1)?.position ?? after;
    });
    this.loaded.set(workspace, { catalogue, follower });
    return { catalogue, follower };
  }
}
