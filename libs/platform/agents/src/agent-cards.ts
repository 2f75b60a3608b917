import { Injectable } from '@nestjs/common';
import { type Call, MindError, reachesProject } from '#contracts';
import { EventLog, Folds, type LatestEvents } from '#platform/event-log';
import { projectForAgent } from './agent-project.js';
import { type Card, mergedText, registerAgent, type Registration } from './agent.deciders.js';

function merged(earlier: Registration | undefined, later: Registration): Registration {
  const color = later.data.color ?? earlier?.data.color ?? null;
  return { ...later, data: { ...later.data, color }, text: mergedText(earlier?.text, later.text) };
}

/** What agents have said of themselves, in each project. Memory and threads share this one register. */
@Injectable()
export class AgentCards {
  private readonly latest: LatestEvents;

  constructor(
    folds: Folds,
    private readonly log: EventLog,
  ) {
    this.latest = folds.latest('agents');
  }

  async register(call: Call, card: Card): Promise<Registration> {
    const command = { ...card, agent: call.caller.agent, project: projectForAgent(call) };
    const { head } = await this.log.execute(call, registerAgent, command);
    const registered = await this.ofCaller({ ...call, head });
    if (registered) return registered;
    throw new MindError('conflict', 'The card was registered, and has been erased since.', {
      hint: 'To register it again, use a new idempotency_key.',
    });
  }

  async ofCaller(call: Call): Promise<Registration | undefined> {
    const [card] = await this.all(call, call.caller.agent);
    return card;
  }

  /** One for each agent, by name. It merges the agent's cards in the projects that the key reaches. */
  async all(call: Call, agent?: string): Promise<Registration[]> {
    const cards = new Map<string, Registration>();
    for (const card of await this.inEachProject(call, agent))
      cards.set(card.data.agent, merged(cards.get(card.data.agent), card));
    return [...cards.values()].sort((a, b) => (a.data.agent < b.data.agent ? -1 : 1));
  }

  /** Those that the key reaches, oldest first, but with those of the call's project last. */
  async inEachProject({ caller, head, args, homeProject }: Call, agent?: string): Promise<Registration[]> {
    const home = (args as { project?: string }).project ?? homeProject;
    const events = await this.latest.at(caller.workspace, head);
    return [...events.values()]
      .filter((event) => event.type === 'agent.registered')
      .filter(({ data }) => agent === undefined || data.agent === agent)
      .filter(({ project }) => reachesProject(caller, project))
      .sort((a, b) => Number(a.project === home) - Number(b.project === home) || a.position - b.position);
  }
}
