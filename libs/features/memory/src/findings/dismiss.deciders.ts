import { type Caller, type DomainEvent, mayWriteIn, MindError, notForThisKey, pairStream } from '#contracts';
import type { Decider } from '#platform/event-log';

export interface Dismiss {
  by: Pick<Caller, 'projects'>;
  entries: { id: string; version: number; project: string | null }[];
  reason: string;
}

export const dismissContradiction: Decider<DomainEvent | undefined, Dismiss, { dismissed: boolean }> = {
  initial: () => undefined,
  evolve: (_, event) => event,
  reads: ({ entries }) => ({ streams: [pairStream(entries.map(({ id }) => id))] }),
  decide(last, { by, entries, reason }) {
    const isFlagged = last?.type === 'contradiction.found' || last?.type === 'contradiction.dismissed';
    if (
      !isFlagged ||
      !last.data.entries.every((judged) =>
        entries.some(({ id, version }) => id === judged.id && version === judged.version),
      )
    )
      return new MindError('not_found', 'These two entries are not flagged as a contradiction.', {
        hint: 'Call contradiction_list.',
      });
    if (!entries.some(({ project }) => mayWriteIn(by, project)))
      return notForThisKey(by, 'This contradiction');
    if (last.type === 'contradiction.dismissed') return { events: [], result: { dismissed: false } };
    const { stream, audience, project, subjects, data } = last;
    return {
      events: [
        {
          type: 'contradiction.dismissed',
          stream,
          audience,
          project,
          subjects,
          data,
          text: { notes: reason },
        },
      ],
      result: { dismissed: true },
    };
  },
};
