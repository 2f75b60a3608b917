import { Injectable } from '@nestjs/common';
import { MESSAGE_PAGE, pageOf } from '#contracts';
import { AgentCards, Presences } from '#platform/agents';
import { type Committed, EventLog } from '#platform/event-log';
import { Recipients } from '#platform/recipients';
import { type AgentsCall, type Answer, Directory, readersOf } from './directory.js';
import { repositoryPath } from './paths.js';
import { summaryOf } from './summaries.js';
import { type Changed, type ChangeThread, changeThread } from './thread.deciders.js';
import { ThreadTables } from './thread-tables.js';
import { type Thread, undoneSince } from './thread.js';
import { Waiters } from './waiters.js';

type Change = ChangeThread['change'];

/** Whether a thread is as a change left it. `agent` is the member that the call names, or else the caller. */
const HOLDS: Record<Change, (thread: Thread, agent: string) => boolean> = {
  join: ({ members }, agent) => members.includes(agent),
  add_member: ({ members }, agent) => members.includes(agent),
  leave: ({ members }, agent) => !members.includes(agent),
  remove_member: ({ members }, agent) => !members.includes(agent),
  archive: ({ archived }) => archived,
  unarchive: ({ archived }) => !archived,
};

/** The modes of `agents` that are about threads and who is in them. */
@Injectable()
export class ThreadModes {
  constructor(
    private readonly log: EventLog,
    private readonly tables: ThreadTables,
    private readonly directory: Directory,
    private readonly cards: AgentCards,
    private readonly presences: Presences,
    private readonly waiters: Waiters,
    private readonly recipients: Recipients,
  ) {}

  async change(call: AgentsCall, change: Change): Promise<Answer> {
    const { caller, args } = call;
    const { result, head, isRepeat } = await this.commit(call, change).catch((error: unknown) =>
      this.log.refuse<Changed>(call, error),
    );
    const agent = args.member ?? caller.agent;
    // A new member has all earlier messages to read.
    if (result.changed) this.waiters.announce(caller.workspace, head, [agent]);
    await this.tables.reach(caller.workspace, head);
    const row = await this.tables.thread(caller, result.id);
    if (!row || (isRepeat && !HOLDS[change](row, agent))) throw undoneSince();
    const isMember = row.members.includes(caller.agent);
    return { thread: isMember ? summaryOf(row) : undefined, changed: result.changed };
  }

  async members(call: AgentsCall): Promise<Answer> {
    const row = await this.directory.joined(call, readersOf(call.caller));
    return { thread: summaryOf(row), members: row.members };
  }

  async listThreads(call: AgentsCall): Promise<Answer> {
    const { project, subject_contains = '', include_archived } = call.args;
    const rows = (await this.directory.visible(call, readersOf(call.caller))).filter(
      (row) =>
        (include_archived || !row.archived) &&
        (row.subject ?? '').toLowerCase().includes(subject_contains.toLowerCase()) &&
        (project === undefined || (row.project ?? project) === project),
    );
    // Oldest first, so that neither a post nor a new thread shifts a page.
    const threads = rows
      .sort((a, b) => a.created_at.getTime() - b.created_at.getTime() || (a.id < b.id ? -1 : 1))
      .map(summaryOf);
    const { items, ...page } = pageOf(threads, call.args, { defaultLimit: MESSAGE_PAGE });
    return { threads: items, total: threads.length, ...page };
  }

  async register(call: AgentsCall): Promise<Answer> {
    const { name, description, version, skills, path } = call.args;
    await this.cards.register(call, {
      name,
      description,
      version,
      skills,
      path: path && repositoryPath(path),
    });
    return { agent_id: call.caller.agent, registered: true };
  }

  async listAgents(call: AgentsCall): Promise<Answer> {
    const [cards, lastSeen, thread] = await Promise.all([
      this.cards.all(call),
      this.presences
        .seenBy(call.caller)
        .then((all) => new Map(all.map(({ agent, seenAt }) => [agent, new Date(seenAt).toISOString()]))),
      call.args.thread === undefined ? undefined : this.directory.joined(call, readersOf(call.caller)),
    ]);
    const texts = new Map(cards.map(({ data, text }) => [data.agent, text]));
    const agents = [...new Set(thread?.members ?? [...texts.keys(), ...lastSeen.keys()])]
      .sort()
      .map((agent_id) => {
        const { name, description, version, skills } = texts.get(agent_id) ?? {};
        return {
          agent_id,
          name,
          description: description ?? undefined,
          version,
          skills,
          last_seen: lastSeen.get(agent_id) ?? null,
        };
      });
    const { items, ...page } = pageOf(agents, call.args, { defaultLimit: MESSAGE_PAGE });
    return { agents: items, total: agents.length, ...page };
  }

  private async commit(call: AgentsCall, change: Change): Promise<Committed<Changed>> {
    const { caller: by, args } = call;
    if (change === 'join') {
      const { id, members } = await this.directory.joinable(call);
      return this.log.execute(call, changeThread, {
        by,
        id,
        change,
        matchesPath: !members.includes(by.agent),
      });
    }
    const { id, project } = await this.directory.joined(call);
    const { member = '' } = args;
    if (change === 'add_member') await this.recipients.assertReach(call, [member], project);
    return this.log.execute(call, changeThread, { by, id, change, member });
  }
}
