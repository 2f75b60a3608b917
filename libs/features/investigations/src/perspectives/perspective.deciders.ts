import { type DomainEvent, LIMITS, MindError, type PastEvent } from '#contracts';
import type { Decider } from '#platform/event-log';

type PerspectiveEvent = Extract<DomainEvent, { type: `perspective.${string}` }>;

export type Perspective = PerspectiveEvent['data'] &
  NonNullable<PerspectiveEvent['text']> & { project: string; isClosed?: boolean; updated_at?: string };

export const streams = {
  perspective: (id: string): string => `perspective/${id}`,
  list: (agent: string): string => `perspectives/${agent}`,
};

export class Walks {
  open: string[] = [];
  readonly byId = new Map<string, Perspective>();

  evolve(event: PastEvent): this {
    if (event.type === 'perspectives.listed') this.open = event.data.open;
    else if (
      event.type === 'perspective.started' ||
      event.type === 'perspective.moved' ||
      event.type === 'perspective.closed'
    )
      this.byId.set(event.data.id, {
        query: '',
        name: null,
        ...event.data,
        ...event.text,
        project: event.project ?? '',
        isClosed: event.type === 'perspective.closed',
        updated_at: event.at,
      });
    return this;
  }
}

export const walked = {
  initial: (): Walks => new Walks(),
  evolve: (walks: Walks, event: PastEvent): Walks => walks.evolve(event),
};

export function changed(type: PerspectiveEvent['type'], perspective: Perspective): DomainEvent {
  const { id, owner, view, breadcrumbs, visited, version, branched_from, query, name, project } = perspective;
  return {
    type,
    stream: streams.perspective(id),
    audience: `agent:${owner}`,
    project,
    subjects: [id],
    data: { id, owner, view, breadcrumbs, visited, version, branched_from },
    text: { query, name },
  };
}

export function listed(agent: string, open: string[]): DomainEvent {
  const envelope = {
    stream: streams.list(agent),
    audience: `agent:${agent}` as const,
    project: null,
    subjects: [],
  };
  return { type: 'perspectives.listed', ...envelope, data: { open }, text: null };
}

/** The same for another agent's as for one that does not exist. */
export function noSuchPerspective(): MindError {
  return new MindError('not_found', 'There is no such perspective.', {
    hint: 'Call perspective_list for your own.',
  });
}

/** For a repeated call, whose first answer showed it open. */
export function closedSince({ id }: Perspective): MindError {
  return new MindError('conflict', `This call was carried out, but ${id} has been closed since.`, {
    hint: 'Call perspective_start, with a new idempotency_key.',
  });
}

export function outdated({ version }: Perspective, given: number | undefined): MindError | undefined {
  if (given === undefined || given === version) return undefined;
  return new MindError(
    'conflict',
    `The perspective has moved: its route_set_version is ${version}, not ${given}.`,
    {
      hint: 'Call perspective_routes, and choose again.',
      details: { route_set_version: version },
    },
  );
}

export const startPerspective: Decider<Walks, Perspective, { id: string }> = {
  ...walked,
  reads: ({ id, owner, branched_from }) => ({
    streams: [streams.perspective(id), streams.perspective(branched_from ?? id), streams.list(owner)],
  }),
  decide({ open, byId }, perspective) {
    const { id, owner, branched_from } = perspective;
    // It may have been erased since the caller copied its query.
    if (byId.get(branched_from ?? id)?.isClosed) return noSuchPerspective();
    if (open.length >= LIMITS.perspectivesOpen)
      return new MindError('too_large', `An agent may have ${LIMITS.perspectivesOpen} perspectives open.`, {
        hint: 'Call perspective_close on one that perspective_list shows.',
      });
    return {
      events: [changed('perspective.started', perspective), listed(owner, [...open, id])],
      result: { id },
    };
  },
};

export interface Move {
  id: string;
  by: string;
  version?: number;
  /** Without it, one step back. */
  to?: string;
}

export const movePerspective: Decider<Walks, Move, { id: string }> = {
  ...walked,
  reads: ({ id }) => ({ streams: [streams.perspective(id)] }),
  decide({ byId }, { id, by, version, to }) {
    const walk = byId.get(id);
    if (!walk || walk.isClosed || walk.owner !== by) return noSuchPerspective();
    const stale = outdated(walk, version);
    if (stale) return stale;
    const breadcrumbs = to === undefined ? walk.breadcrumbs.slice(0, -1) : [...walk.breadcrumbs, to];
    const visited = [...new Set([...walk.visited, ...breadcrumbs])];
    if (breadcrumbs.length === 0)
      return new MindError('invalid', 'The perspective is at its start.', {
        hint: 'Call perspective_routes.',
      });
    if (breadcrumbs.length > LIMITS.perspectiveSteps + 1 || visited.length > LIMITS.visitedNodes)
      return new MindError(
        'too_large',
        `A perspective may go ${LIMITS.perspectiveSteps} steps deep, and visit ${LIMITS.visitedNodes} nodes.`,
        { hint: 'Start another one here.' },
      );
    const moved = { ...walk, breadcrumbs, visited, version: walk.version + 1 };
    return { events: [changed('perspective.moved', moved)], result: { id } };
  },
};

export const closePerspective: Decider<Walks, { id: string; by: string }, { closed: boolean }> = {
  ...walked,
  reads: ({ id, by }) => ({ streams: [streams.perspective(id), streams.list(by)] }),
  decide({ byId, open }, { id, by }) {
    const walk = byId.get(id);
    if (walk?.owner !== by) return noSuchPerspective();
    if (walk.isClosed) return { events: [], result: { closed: false } };
    return {
      events: [
        changed('perspective.closed', walk),
        listed(
          by,
          open.filter((other) => other !== id),
        ),
      ],
      result: { closed: true },
    };
  },
};
