import { Injectable } from '@nestjs/common';
import { joinedNotices, projectToWrite, reachesAllProjects } from '#contracts';
import { projectAt } from '#platform/agents';
import { type Committed, EventLog, newId } from '#platform/event-log';
import { Addresses, type Recipient, remarksOn } from '#platform/recipients';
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
    private readonly addresses: Addresses,
  ) {}

  async start(call: AgentsCall): Promise<Answer> {
    const { caller } = call;
    const { result, head, recipients } = await this.commit(call).catch(async (error: unknown) => ({
      ...(await this.log.refuse<Started>(call, error)),
      recipients: [],
    }));
    await this.tables.reach(caller.workspace, head);
    const row = await this.tables.thread(caller, result.id);
    if (!row?.members.includes(caller.agent)) throw undoneSince();
    const isAcrossProjects = row.project === null && !reachesAllProjects(caller);
    const { notice, doubtful } = remarksOn(recipients);
    return {
      thread: summaryOf(row),
      created: result.created,
      notice: joinedNotices(isAcrossProjects ? ACROSS_PROJECTS : undefined, notice),
      doubtful,
    };
  }

  private async commit(call: AgentsCall): Promise<Committed<Started> & { recipients: Recipient[] }> {
    const { caller, args } = call;
    const path = args.path === undefined ? null : threadGlob(args.path);
    const recipients = await this.addresses.resolve(call, args.members ?? []);
    const members = [...new Set([caller.agent, ...recipients.map(({ name }) => name)])];
    const project =
      path === null ? await this.projectOfPrivate(call, recipients) : await this.projectOfOpen(call);
    await this.addresses.assertReach(call, recipients, project);
    const thread = {
      id: newId('th'),
      subject: args.subject ?? null,
      path,
      project,
      creator: caller.agent,
      orchestrator: caller.bridgeAgent,
      members,
      addresses: recipients.filter(({ isAddress }) => isAddress).map(({ name }) => name),
      archived: false,
    };
    const command = { ...thread, found: await this.twinOf(call, thread) };
    return { ...(await this.log.execute(call, startThread, command)), recipients };
  }

  private async projectOfOpen(call: AgentsCall): Promise<string | null> {
    return (await this.directory.projectOf(call)) ?? projectToWrite(call);
  }

  /**
   * A thread is kept within a project where one suggests itself, so that keys for other projects see nothing of it.
   * It is in none if a member works elsewhere and could then not read it.
   */
  private async projectOfPrivate(call: AgentsCall, recipients: Recipient[]): Promise<string | null> {
    const { caller, args, homeProject } = call;
    if (args.project !== undefined) return args.project;
    const isReachedByAll = async (projects: string[]): Promise<boolean> =>
      (await this.addresses.outside(call, recipients, projects)).length === 0;

    const addressed = recipients
      .filter(({ isAddress }) => isAddress)
      .flatMap(({ name }) => projectAt(name) ?? []);
    if (addressed.length > 1) return null;
    if (addressed[0] !== undefined) return (await isReachedByAll(addressed)) ? addressed[0] : null;
    const isInCheckout = caller.prefix !== undefined && homeProject !== undefined;
    if (reachesAllProjects(caller) && !isInCheckout) return null;
    const candidates = homeProject === undefined ? caller.projects : [homeProject];
    return (await isReachedByAll(candidates)) ? projectToWrite(call) : null;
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
