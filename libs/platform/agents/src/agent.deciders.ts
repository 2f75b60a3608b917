import type { DomainEvent } from '#contracts';
import type { Decider } from '#platform/event-log';

export type Registration = Extract<DomainEvent, { type: 'agent.registered' }>;

export interface Card extends Partial<Omit<NonNullable<Registration['text']>, 'description'>> {
  description?: string;
  color?: string;
}

export function agentStream(agent: string): string {
  return `agent/${agent}`;
}

/** What a registration leaves out stays as it was. */
export const registerAgent: Decider<Registration | undefined, Card & { agent: string }, object> = {
  reads: ({ agent }) => ({ streams: [agentStream(agent)] }),
  initial: () => undefined,
  evolve: (known, event) => (event.type === 'agent.registered' ? event : known),
  decide(known, { agent, ...given }) {
    const textOf = (card: Card): NonNullable<Registration['text']> => ({
      description: card.description ?? known?.text?.description ?? null,
      name: card.name ?? known?.text?.name,
      version: card.version ?? known?.text?.version,
      skills: card.skills ?? known?.text?.skills,
      path: card.path ?? known?.text?.path,
    });
    const [color, text] = [given.color ?? known?.data.color ?? null, textOf(given)];
    if (known?.data.color === color && JSON.stringify(text) === JSON.stringify(textOf({})))
      return { events: [], result: {} };
    const envelope = {
      stream: agentStream(agent),
      audience: 'workspace',
      project: null,
      subjects: [],
    } satisfies Partial<DomainEvent>;
    return { events: [{ type: 'agent.registered', ...envelope, data: { agent, color }, text }], result: {} };
  },
};
