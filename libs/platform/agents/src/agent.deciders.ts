import type { DomainEvent } from '#contracts';
import type { Decider } from '#platform/event-log';
import { streamOfAgent } from './agent-project.js';

export type Registration = Extract<DomainEvent, { type: 'agent.registered' }>;
type CardText = NonNullable<Registration['text']>;

export interface Card extends Partial<Omit<CardText, 'description'>> {
  description?: string;
  color?: string;
}

export interface RegisterAgent extends Card {
  agent: string;
  project: string | null;
}

/** What a later card leaves out stays as it was. */
export function mergedText(earlier: CardText | null | undefined, later: Partial<CardText> | null): CardText {
  return {
    description: later?.description ?? earlier?.description ?? null,
    name: later?.name ?? earlier?.name,
    version: later?.version ?? earlier?.version,
    skills: later?.skills ?? earlier?.skills,
    path: later?.path ?? earlier?.path,
  };
}

export const registerAgent: Decider<Registration | undefined, RegisterAgent, object> = {
  reads: ({ agent, project }) => ({ streams: [streamOfAgent('agent', agent, project)] }),
  initial: () => undefined,
  evolve: (_, event) => (event.type === 'agent.registered' ? event : undefined),
  decide(known, { agent, project, ...given }) {
    const color = given.color ?? known?.data.color ?? null;
    const text = mergedText(known?.text, given);
    if (known?.data.color === color && JSON.stringify(text) === JSON.stringify(mergedText(known.text, {})))
      return { events: [], result: {} };
    const envelope = {
      stream: streamOfAgent('agent', agent, project),
      audience: 'workspace',
      project,
      subjects: [],
    } satisfies Partial<DomainEvent>;
    return { events: [{ type: 'agent.registered', ...envelope, data: { agent, color }, text }], result: {} };
  },
};
