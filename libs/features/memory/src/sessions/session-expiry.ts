import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { AgentSessions, SessionUses } from '#platform/agents';
import { CONFIG, type Config } from '#platform/config';
import { EventLog, LogReader, LogWatcher, serverOrigin } from '#platform/event-log';
import { Jobs } from '#platform/jobs';
import { expireSession } from './session.deciders.js';

const LONGEST_PAUSE_MS = 600_000;

/** Marks as expired the sessions that their agents have left open. */
@Injectable()
export class SessionExpiry implements OnModuleInit {
  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly jobs: Jobs,
    private readonly watcher: LogWatcher,
    private readonly reader: LogReader,
    private readonly log: EventLog,
    private readonly sessions: AgentSessions,
    private readonly uses: SessionUses,
  ) {}

  onModuleInit(): void {
    const everyMs = Math.min(LONGEST_PAUSE_MS, this.config.MIND_SESSION_IDLE / 4);
    this.jobs.serve({ name: 'expire-sessions', everyMs, run: () => this.expire() });
  }

  private async expire(): Promise<void> {
    const moment = new Date(Date.now() - this.config.MIND_SESSION_IDLE);
    for (const workspace of this.watcher.workspaces()) {
      const head = await this.reader.head(workspace);
      const open = head ? await this.sessions.openIn(workspace, head) : [];
      for (const { data, project } of await this.uses.idleSince(workspace, open, moment))
        await this.log.execute(serverOrigin(workspace), expireSession, { ...data, project });
    }
    await this.uses.forgetBefore(moment);
  }
}
