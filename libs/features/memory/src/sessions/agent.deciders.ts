import type { DomainEvent } from '#contracts';
import type { Decider } from '#platform/event-log';

type Registration = Extract<DomainEvent, { type: 'agent.registered' }>;

export function agentStream(agent: string): string {
  return `agent/${agent}`;
}

export const registerAgent: Decider<
  Registration | undefined,
  { agent: string; description?: string; color?: string },
  object
> = {
  reads: ({ agent }) => ({ streams: [agentStream(agent)] }),
  initial: () => undefined,
  evolve: (known, event) => (event.type === 'agent.registered' ? event : known),
  decide(known, { agent, ...given }) {
    const color = given.color ?? known?.data.color ?? null;
    const description = given.description ?? known?.text?.description ?? null;
    if (known && color === known.data.color && description === known.text?.description)
      return { events: [], result: {} };
    const envelope = {
      stream: agentStream(agent),
      audience: 'workspace',
      project: null,
      subjects: [],
    } satisfies Partial<DomainEvent>;
    return {
      events: [{ type: 'agent.registered', ...envelope, data: { agent, color }, text: { description } }],
      result: {},
    };
  },
};
