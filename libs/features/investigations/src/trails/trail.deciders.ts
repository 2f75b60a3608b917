import {
  type Caller,
  type DomainEvent,
  hasRole,
  mayWriteIn,
  MindError,
  notForThisKey,
  type PastEvent,
  type TrailContent,
} from '#contracts';
import type { Decider } from '#platform/event-log';
import { noticeEvent, noticeStream, withdrawalEvent, type Withdrawn } from '../notices.js';

export interface Trail extends TrailContent {
  id: string;
  project: string | null;
  /** Who saved it. */
  agent: string;
  authors: string[];
  merged_from: string[];
}

export function streamsOf(id: string): string[] {
  return [trailStream(id), noticeStream(id)];
}

export function trailStream(id: string): string {
  return `trail/${id}`;
}

/** Undefined once it is removed. */
export function trailOf(event: PastEvent): (Trail & { created_at: string }) | undefined {
  if (event.type !== 'trail.saved' || !event.text) return undefined;
  return { ...event.data, ...event.text, project: event.project, agent: event.agent, created_at: event.at };
}

export function noSuchTrail(id: string): MindError {
  return new MindError('not_found', `There is no trail ${id}.`, { hint: 'Call trail_list for ids.' });
}

/** The trails that one decision has read. */
export class KnownTrails {
  /** Those that are not removed. */
  readonly live = new Map<string, Trail>();
  /** Of removed ones too. */
  readonly projects = new Map<string, string | null>();
  readonly handedOver = new Set<string>();

  evolve(event: PastEvent): this {
    if (event.type === 'notice.raised') this.handedOver.add(event.data.about);
    if (event.type !== 'trail.saved' && event.type !== 'trail.removed') return this;
    const { id } = event.data;
    const trail = trailOf(event);
    this.projects.set(id, event.project);
    if (trail) this.live.set(id, trail);
    else this.live.delete(id);
    return this;
  }

  /** Takes some trails away, and withdraws their hand-overs. */
  removal(ids: string[]): { events: DomainEvent[]; erases: string[] } & Withdrawn {
    const withdrawn = ids.filter((id) => this.handedOver.has(id));
    const removed = ids.flatMap((id) => this.live.get(id) ?? []).map(removedEvent);
    const withdrawals = withdrawn.map((id) => withdrawalEvent(this.projects.get(id) ?? null, id));
    return {
      events: [...removed, ...withdrawals],
      erases: [...ids.map(trailStream), ...withdrawn.map(noticeStream)],
      withdrawn,
    };
  }
}

export const kept = {
  initial: (): KnownTrails => new KnownTrails(),
  evolve: (trails: KnownTrails, event: PastEvent): KnownTrails => trails.evolve(event),
};

function removedEvent({ id, project }: Trail): DomainEvent {
  const envelope = { stream: trailStream(id), project, subjects: [] };
  return { type: 'trail.removed', ...envelope, audience: 'workspace', data: { id }, text: null };
}

export type HandOver = Pick<Extract<DomainEvent, { type: 'notice.raised' }>['data'], 'to' | 'addressed'>;

function handOver(
  { id, project, agent, label, summary, hypotheses, open_questions }: Trail,
  { to, addressed }: HandOver,
): DomainEvent {
  const body = [
    summary,
    `Hypotheses: ${hypotheses.length}. Open questions: ${open_questions.length}.`,
    `Call trail_resume with ${id}.`,
  ];
  // One's own messages are never unread, so a note to one's next session comes from the server.
  return noticeEvent(
    project,
    { to, addressed, from: to === agent ? null : agent, about: id },
    {
      thread: `Trail ${id}`,
      subject: `Trail ${id} is yours to resume: ${label}`,
      body: body.filter(Boolean).join('\n'),
    },
  );
}

export const saveTrail: Decider<KnownTrails, { trail: Trail; handTo?: HandOver }, { id: string }> = {
  ...kept,
  reads: ({ trail }) => ({ streams: [...streamsOf(trail.id), ...trail.merged_from.map(trailStream)] }),
  decide({ live }, { trail, handTo }) {
    // It may have been erased since the caller copied from it.
    const gone = trail.merged_from.find((source) => !live.has(source));
    if (gone !== undefined) return noSuchTrail(gone);
    const {
      id,
      project,
      authors,
      merged_from,
      label,
      summary,
      tags,
      nodes,
      hypotheses,
      conclusions,
      open_questions,
    } = trail;
    const saved: DomainEvent = {
      type: 'trail.saved',
      stream: trailStream(id),
      audience: 'workspace',
      project,
      subjects: [id],
      data: { id, authors, merged_from },
      text: { label, summary, tags, nodes, hypotheses, conclusions, open_questions },
    };
    return { events: handTo === undefined ? [saved] : [saved, handOver(trail, handTo)], result: { id } };
  },
};

export interface RemoveTrail {
  id: string;
  by: Pick<Caller, 'agent' | 'role' | 'projects'>;
}

/** `withdrawn` is missing from the results that format 1 stored. */
export const removeTrail: Decider<KnownTrails, RemoveTrail, Partial<Withdrawn>> = {
  ...kept,
  reads: ({ id }) => ({ streams: streamsOf(id) }),
  decide(trails, { id, by }) {
    const trail = trails.live.get(id);
    if (!trail) return noSuchTrail(id);
    if (!mayWriteIn(by, trail.project)) return notForThisKey(by, id);
    if (trail.agent !== by.agent && !hasRole(by.role, 'reviewer'))
      return new MindError(
        'forbidden',
        `Only ${trail.agent}, who saved the trail, or a reviewer can remove it.`,
      );
    const { withdrawn, ...removal } = trails.removal([id]);
    return { ...removal, result: { withdrawn } };
  },
};
