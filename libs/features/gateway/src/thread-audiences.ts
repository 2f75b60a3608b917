import { Injectable } from '@nestjs/common';
import type { Audience, Caller } from '#contracts';
import { Database } from '#platform/database';
import { LatestEvents, LogReader } from '#platform/event-log';

/** Which threads' events each agent may see: those that it is a member of now. */
@Injectable()
export class ThreadAudiences {
  private readonly threads: LatestEvents;
  private readonly known = new Map<string, { position: number; byAgent: Map<string, Audience[]> }>();

  constructor(
    database: Database,
    private readonly reader: LogReader,
  ) {
    this.threads = new LatestEvents(database, reader, 'threads');
  }

  async of({ workspace, agent }: Caller): Promise<Audience[]> {
    const head = await this.reader.head(workspace);
    const position = head?.topics.threads ?? 0;
    if (head && position > (this.known.get(workspace)?.position ?? 0)) {
      const byAgent = new Map<string, Audience[]>();
      for (const { data, audience } of (await this.threads.at(workspace, head)).values())
        for (const member of 'members' in data ? data.members : [])
          if (!byAgent.get(member)?.push(audience)) byAgent.set(member, [audience]);
      this.known.set(workspace, { position, byAgent });
    }
    return this.known.get(workspace)?.byAgent.get(agent) ?? [];
  }
}
