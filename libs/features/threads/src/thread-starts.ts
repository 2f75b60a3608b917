import { Injectable } from '@nestjs/common';
import { projectToWrite, reachesAllProjects } from '#contracts';
import { type Committed, EventLog, newId } from '#platform/event-log';
import { Recipients } from '#platform/recipients';
import { type AgentsCall, type Answer, Directory } from './directory.js';
import { threadGlob } from './paths.js';
import { summaryOf } from './summaries.js';
import { type Started, startThread } from './thread.deciders.js';
import { type Thread, undoneSince } from './thread.js';
import { type ThreadRow, ThreadTables } from './thread-tables.js';

const ACROSS_PROJECTS =
  'The thread is in no project, so that all its members can read it. So can any key that may speak as one of them.';

/** The mode `thread_start` of `agents`. */
@Injectable()
export class ThreadStarts {
  constructor(
    private readonly log: EventLog,
    private readonly tables: ThreadTables,
    private readonly directory: Directory,
    private readonly recipients: Recipients,
  ) {}

  async start(call: AgentsCall): Promise<Answer> {
    const { caller } = call;
    const { result, head } = await this.commit(call).catch((error: unknown) =>
      this.log.refuse<Started>(call, error),
    );
    await this.tables.reach(caller.workspace, head);
    const row = await this.tables.thread(caller, result.id);
    if (!row?.members.includes(caller.agent)) throw undoneSince();
    const isAcrossProjects = row.project === null && !reachesAllProjects(caller);
    return {
      thread: summaryOf(row),
      created: result.created,
      notice: isAcrossProjects ? ACROSS_PROJECTS : undefined,
    };
  }

  private async commit(call: AgentsCall): Promise<Committed<Started>> {
    const { caller, args } = call;
    const path = args.path === undefined ? null : threadGlob(args.path);
    const members = [...new Set([caller.agent, ...(args.members ?? [])])];
    const project =
      path === null ? await this.projectOfPrivate(call, members) : await this.projectOfOpen(call);
    await this.recipients.assertReach(call, members, project);
    const thread = {
      id: newId('th'),
      subject: args.subject ?? null,
      path,
      project,
      creator: caller.agent,
      members,
      archived: false,
    };
    return this.log.execute(call, startThread, { ...thread, found: await this.twinOf(call, thread) });
  }

  private async projectOfOpen(call: AgentsCall): Promise<string | null> {
    return (await this.directory.projectOf(call)) ?? projectToWrite(call);
  }

  /** A key for some projects keeps a thread within them, unless a member works elsewhere and could then not read it. */
  private async projectOfPrivate(call: AgentsCall, members: string[]): Promise<string | null> {
    const { caller, args, homeProject } = call;
    if (args.project !== undefined) return args.project;
    if (reachesAllProjects(caller)) return null;
    const candidates = homeProject === undefined ? caller.projects : [homeProject];
    const outsiders = await this.recipients.outside(call, members, candidates);
    return outsiders.length > 0 ? null : projectToWrite(call);
  }

  private async twinOf(
    { caller }: AgentsCall,
    { subject, path, project }: Thread,
  ): Promise<ThreadRow | undefined> {
    if (subject === null || path === null) return undefined;
    const rows = await this.tables.threads(caller, { members: [], withPath: true, called: subject });
    return rows.find(
      (row) => !row.archived && row.subject === subject && row.path === path && row.project === project,
    );
  }
}
