import { Injectable } from '@nestjs/common';
import {
  type Call,
  ENTRY_PAGE,
  memAgentList,
  memAgentRegister,
  pageOf,
  PRIVATE_PREFIX,
  type ResultOf,
} from '#contracts';
import { AgentCards, isRecent, Presences, type Registration } from '#platform/agents';
import { Handles } from '#platform/bus';
import { EntryTable } from '../table/entry-table.js';

type Agent = ResultOf<typeof memAgentRegister>;
type ListedAgent = ResultOf<typeof memAgentList>['agents'][number];

function described({ data: { agent, color }, text }: Registration): Agent {
  return {
    agent_id: agent,
    namespace: PRIVATE_PREFIX + agent,
    description: text?.description ?? null,
    color,
  };
}

function undescribed(agent: string): Agent {
  return { agent_id: agent, namespace: PRIVATE_PREFIX + agent, description: null, color: null };
}

@Injectable()
export class AgentHandlers {
  constructor(
    private readonly cards: AgentCards,
    private readonly presences: Presences,
    private readonly table: EntryTable,
  ) {}

  @Handles(memAgentRegister)
  async register(call: Call<typeof memAgentRegister>): Promise<Agent> {
    return described(await this.cards.register(call, call.args));
  }

  @Handles(memAgentList)
  async list(call: Call<typeof memAgentList>): Promise<ResultOf<typeof memAgentList>> {
    const registered = (await this.cards.all(call)).map(described);
    const cards = new Map(registered.map((agent) => [agent.agent_id, agent]));
    const agents = call.args.private
      ? await this.withPrivateEntries(call, cards)
      : await this.known(call, cards);
    const { items, ...page } = pageOf(agents, call.args, { defaultLimit: ENTRY_PAGE });
    return { agents: items, ...page };
  }

  private async known({ caller }: Call, cards: Map<string, Agent>): Promise<Agent[]> {
    const seen = await this.presences.seenBy(caller);
    const running = seen.filter((presence) => presence.checkedInAt !== null && isRecent(presence));
    const names = new Set([...cards.keys(), ...running.map(({ agent }) => agent)]);
    return [...names].sort((a, b) => (a < b ? -1 : 1)).map((agent) => cards.get(agent) ?? undescribed(agent));
  }

  private async withPrivateEntries(call: Call, cards: Map<string, Agent>): Promise<ListedAgent[]> {
    const counts = await this.table.countPrivate(call);
    return counts.map(({ namespace, count }) => {
      const agent = namespace.slice(PRIVATE_PREFIX.length);
      return { ...(cards.get(agent) ?? undescribed(agent)), private_entries: count };
    });
  }
}
