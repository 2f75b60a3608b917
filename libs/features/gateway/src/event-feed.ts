import { Injectable } from '@nestjs/common';
import {
  type Audience,
  type Call,
  type Caller,
  cutPage,
  EVENT_PAGE,
  eventsList,
  type FeedEvent,
  hasRole,
  type ResultOf,
} from '#contracts';
import { Handles } from '#platform/bus';
import { type FeedQuery, LogReader } from '#platform/event-log';
import { ThreadAudiences } from './thread-audiences.js';

/** The log as one caller may see it. */
@Injectable()
export class EventFeed {
  constructor(
    private readonly log: LogReader,
    private readonly threads: ThreadAudiences,
  ) {}

  @Handles(eventsList)
  async list({ caller, args, head }: Call<typeof eventsList>): Promise<ResultOf<typeof eventsList>> {
    const { type, project, limit } = args;
    const after = args.cursor === undefined ? args.after : Number(args.cursor);
    const events = await this.read(caller, {
      after,
      upTo: head.position,
      type,
      project,
      limit: (limit ?? EVENT_PAGE) + 1,
    });
    const { items, ...page } = cutPage(events, {
      limit,
      defaultLimit: EVENT_PAGE,
      cursorAfter: (last) => last.position,
    });
    return { events: items, ...page };
  }

  async read(caller: Caller, query: Omit<FeedQuery, 'audiences' | 'projects'>): Promise<FeedEvent[]> {
    const audiences: Audience[] = ['workspace', `agent:${caller.agent}`, ...(await this.threads.of(caller))];
    if (hasRole(caller.role, 'admin')) audiences.push('admins');
    const events = await this.log.feed(caller.workspace, { ...query, audiences, projects: caller.projects });
    return events.map(({ position, type, agent, project, at, data }) => ({
      position,
      type,
      agent,
      project,
      at,
      data,
    }));
  }
}
