import { Injectable } from '@nestjs/common';
import { agents, type Call, hasRole, MindError, type ModeRule, refusal, THREAD_MODES } from '#contracts';
import { ProjectMailboxes } from '#platform/agents';
import { Handles } from '#platform/bus';
import { AgentList } from './agent-list.js';
import { Deliverer } from './deliverer.js';
import type { AgentsCall, Answer } from './directory.js';
import { MailboxModes } from './mailbox.modes.js';
import { MessageModes } from './message.modes.js';
import { ThreadStarts } from './thread-starts.js';
import { ThreadModes } from './thread.modes.js';
import { ThreadTables } from './thread-tables.js';

function admit({ caller, args: { mode, ...args } }: AgentsCall): void {
  const { needs, takes, writes }: ModeRule = THREAD_MODES[mode];
  const known: string[] = [...needs, ...takes];
  const problems = [
    ...needs.filter((name) => args[name] === undefined).map((name) => `the mode ${mode} needs ${name}`),
    ...Object.keys(args)
      .filter((name) => name !== 'project' && !known.includes(name))
      .map((name) => `the mode ${mode} does not take ${name}`),
  ];
  if (problems.length > 0) throw refusal('invalid', problems, `It takes: ${known.join(', ')}.`);
  if ((writes || args.mark_read) && !hasRole(caller.role, 'agent'))
    throw new MindError(
      'forbidden',
      `${writes ? `The mode ${mode}` : 'mark_read'} needs the role agent, and this key has ${caller.role}.`,
    );
}

@Injectable()
export class AgentsHandler {
  constructor(
    private readonly tables: ThreadTables,
    private readonly deliverer: Deliverer,
    private readonly starts: ThreadStarts,
    private readonly threads: ThreadModes,
    private readonly messages: MessageModes,
    private readonly mailbox: MailboxModes,
    private readonly agentList: AgentList,
    private readonly projectMailboxes: ProjectMailboxes,
  ) {}

  @Handles(agents)
  async answer(sent: Call<typeof agents>): Promise<Answer> {
    admit(sent);
    const call = { ...sent, caller: await this.projectMailboxes.readerOf(sent) };
    const { mode, reply_to } = call.args;
    // A post must know of every thread, but not of the messages before it: writers would wait on each other's.
    const needed =
      mode === 'post' && !reply_to
        ? { ...call.head, topics: { threads: call.head.topics.threads } }
        : await this.deliverer.reach(call.caller.workspace, call.head);
    await this.tables.reach(call.caller.workspace, needed);
    switch (mode) {
      case 'thread_start':
        return this.starts.start(call);
      case 'thread_list':
        return this.threads.listThreads(call);
      case 'members':
        return this.threads.members(call);
      case 'register':
        return this.threads.register(call);
      case 'list':
        return this.agentList.list(call);
      case 'post':
        return this.messages.post(call);
      case 'message':
        return this.messages.read(call);
      case 'inbox':
      case 'history':
      case 'wait':
        return this.mailbox[mode](call);
      case 'ack':
        return this.mailbox.acknowledge(call);
      default:
        return this.threads.change(call, mode);
    }
  }
}
