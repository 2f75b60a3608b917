import { Injectable } from '@nestjs/common';
import {
  type Call,
  ENTRY_PAGE,
  type Head,
  memAgentList,
  memAgentRegister,
  pageOf,
  type ResultOf,
} from '#contracts';
import { Handles } from '#platform/bus';
import { Database } from '#platform/database';
import { EventLog, LatestEvents, LogReader } from '#platform/event-log';
import { PRIVATE_PREFIX } from '../namespaces.js';
import { registerAgent } from './agent.deciders.js';

type Agent = ResultOf<typeof memAgentRegister>;

@Injectable()
export class AgentHandlers {
  private readonly latest: LatestEvents;

  constructor(
    database: Database,
    reader: LogReader,
    private readonly log: EventLog,
  ) {
    this.latest = new LatestEvents(database, reader, 'agents');
  }

  @Handles(memAgentRegister)
  async register(call: Call<typeof memAgentRegister>): Promise<Agent> {
    const { workspace, agent } = call.caller;
    const { head } = await this.log.execute(call, registerAgent, { ...call.args, agent });
    const registered = (await this.registered(workspace, head)).find(({ agent_id }) => agent_id === agent);
    if (!registered) throw new Error('the agent that was registered is not in the log');
    return registered;
  }

  @Handles(memAgentList)
  async list({ caller, head, args }: Call<typeof memAgentList>): Promise<ResultOf<typeof memAgentList>> {
    const agents = (await this.registered(caller.workspace, head)).sort((a, b) =>
      a.agent_id < b.agent_id ? -1 : 1,
    );
    const { items, ...page } = pageOf(agents, args, { defaultLimit: ENTRY_PAGE });
    return { agents: items, ...page };
  }

  private async registered(workspace: string, head: Head): Promise<Agent[]> {
    return [...(await this.latest.at(workspace, head)).values()]
      .filter((event) => event.type === 'agent.registered')
      .map(({ data: { agent, color }, text }) => ({
        agent_id: agent,
        namespace: PRIVATE_PREFIX + agent,
        description: text?.description ?? null,
        color,
      }));
  }
}
