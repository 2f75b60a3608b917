import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { type Call, type ResultOf, threadsReindex, threadsStatus } from '#contracts';
import { Handles } from '#platform/bus';
import { CONFIG, type Config } from '#platform/config';
import { EventLog, LogWatcher, Projector, serverOrigin } from '#platform/event-log';
import { Jobs } from '#platform/jobs';
import { archiveIfIdle } from './thread.deciders.js';
import { ThreadTables } from './thread-tables.js';
import { threadsProjection } from './threads.projection.js';

const HOUR_MS = 3_600_000;

/** Archives idle threads, rebuilds the tables, and reports on the service. */
@Injectable()
export class Upkeep implements OnModuleInit {
  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly jobs: Jobs,
    private readonly watcher: LogWatcher,
    private readonly log: EventLog,
    private readonly projector: Projector,
    private readonly tables: ThreadTables,
  ) {}

  onModuleInit(): void {
    this.jobs.serve({
      name: 'archive-threads',
      everyMs: Math.min(HOUR_MS, this.config.MIND_THREAD_IDLE / 2),
      run: () => this.archiveIdle(),
    });
  }

  @Handles(threadsStatus)
  async status({ caller, head }: Call<typeof threadsStatus>): Promise<ResultOf<typeof threadsStatus>> {
    return { service: await this.projector.statusOf(threadsProjection, caller.workspace, head) };
  }

  @Handles(threadsReindex)
  async reindex({ caller }: Call<typeof threadsReindex>): Promise<ResultOf<typeof threadsReindex>> {
    return { position: await this.projector.rebuild(threadsProjection, caller.workspace) };
  }

  private async archiveIdle(): Promise<void> {
    const moment = new Date(Date.now() - this.config.MIND_THREAD_IDLE);
    for (const workspace of this.watcher.workspaces())
      for (const id of await this.tables.idleSince(workspace, moment))
        await this.log.execute(serverOrigin(workspace), archiveIfIdle, { id, since: moment.toISOString() });
  }
}
