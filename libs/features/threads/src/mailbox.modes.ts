import { Injectable } from '@nestjs/common';
import { cutPage, MESSAGE_PAGE, type MessageHeader, MindError, type Page, waitSecondsOf } from '#contracts';
import { sharedNamesOf } from '#platform/agents';
import { EventLog, LogReader } from '#platform/event-log';
import { type AgentsCall, type Answer, Directory, onlyCaller, readersOf } from './directory.js';
import { Mailboxes, type MailFilter } from './mailboxes.js';
import { markRead, type Shown } from './message.deciders.js';
import { headerOf } from './summaries.js';
import { type MessageRow, ThreadTables } from './thread-tables.js';
import { Waiters } from './waiters.js';

const DEFAULT_HOURS = 24;

function pageOfHeaders(
  { args: { limit } }: AgentsCall,
  rows: MessageRow[],
  cursor: 'position' | 'seq',
): Page<MessageHeader> {
  return cutPage(rows.map(headerOf), {
    limit,
    defaultLimit: MESSAGE_PAGE,
    cursorAfter: (_, count) => rows[count - 1]?.[cursor] ?? 0,
  });
}

/** The modes of `agents` that list messages or mark them as read. */
@Injectable()
export class MailboxModes {
  constructor(
    private readonly log: EventLog,
    private readonly reader: LogReader,
    private readonly tables: ThreadTables,
    private readonly mailboxes: Mailboxes,
    private readonly directory: Directory,
    private readonly waiters: Waiters,
  ) {}

  /** Unread mail is listed however old it is, so `since_hours` has no say here. */
  async inbox(call: AgentsCall): Promise<Answer> {
    const answer = await this.unread(call, await this.filterOf(call));
    return call.args.mark_read ? this.consuming(call, answer, answer.messages) : answer;
  }

  async history(call: AgentsCall): Promise<Answer> {
    const { caller, args } = call;
    const { since_hours = DEFAULT_HOURS, cursor = 0, limit = MESSAGE_PAGE } = args;
    const thread = await this.directory.joined(call, args.mark_read ? onlyCaller(caller) : readersOf(caller));
    const since = new Date(since_hours === 0 ? 0 : Math.max(0, Date.now() - since_hours * 3_600_000));
    const { items: messages, ...page } = pageOfHeaders(
      call,
      await this.tables.history(thread, since, Number(cursor), limit + 1),
      'seq',
    );
    const older = cursor === 0 ? (messages[0]?.seq ?? thread.last_seq + 1) - 1 : 0;
    const notice = older > 0 ? `${older} older messages are left out. since_hours 0 shows all.` : undefined;
    const answer = { messages, total: thread.last_seq, notice, ...page };
    if (!args.mark_read) return answer;

    const {
      unread,
      rows: [oldest],
    } = await this.mailboxes.unread(caller, { thread: thread.id }, 0, 1);
    if (!oldest || oldest.seq >= (messages[0]?.seq ?? 0))
      return this.consuming(call, { ...answer, unread }, messages);
    return {
      ...answer,
      unread,
      notice:
        'Nothing was marked as read, since older mail that this does not show is unread. Read the inbox first.',
    };
  }

  /** It subscribes before it looks, so that a post in between is not missed. */
  async wait(call: AgentsCall): Promise<Answer> {
    const { workspace, agent } = call.caller;
    const filter = await this.filterOf(call);
    const names = [agent, ...sharedNamesOf(call.caller)];
    const wait = { workspace, names, ms: 1_000 * waitSecondsOf(call.args), signal: call.signal };
    return this.waiters.during(wait, async (waiter) => {
      for (let woken = await this.reader.head(workspace); ; woken = await waiter.next()) {
        await this.tables.reach(workspace, woken ?? (await this.reader.head(workspace)) ?? call.head);
        const answer = await this.unread(call, filter);
        if (answer.messages.length > 0) return { timed_out: false, ...answer };
        if (!woken)
          return {
            timed_out: true,
            ...answer,
            notice: this.waiters.isLeaving ? 'The server is stopping, and ended the wait early.' : undefined,
          };
      }
    });
  }

  async acknowledge(call: AgentsCall): Promise<Answer> {
    const { caller, args } = call;
    const ids = [...(args.message_ids ?? []), ...(args.message_id ? [args.message_id] : [])];
    if (
      args.thread === undefined
        ? ids.length === 0 || args.to_seq !== undefined
        : args.to_seq === undefined && ids.length === 0
    )
      throw new MindError('invalid', 'The mode ack needs message_ids, or thread with to_seq.');
    const named = await this.tables.messages(caller.workspace, ids);
    const own = await this.tables.threads(caller, {
      members: [caller.agent],
      ids: named.map(({ thread }) => thread),
    });
    const marks: { thread: string; seq: number }[] = named.filter(({ thread }) =>
      own.some(({ id }) => id === thread),
    );
    const unknown = new Set(ids).size - marks.length;
    if (args.to_seq !== undefined)
      marks.push({ thread: (await this.directory.joined(call)).id, seq: args.to_seq });

    const countUnread = async (): Promise<number> => (await this.mailboxes.unread(caller, {}, 0, 0)).unread;
    const unread = await countUnread();
    const { result, head } = await this.log.execute(call, markRead, { by: caller, marks });
    await this.tables.reach(caller.workspace, head);
    const notice =
      unknown > 0 ? `${unknown} of the ids name no message of yours, and were passed over.` : undefined;
    return { acked: Math.max(0, unread - (await countUnread())), cursors_advanced: result.advanced, notice };
  }

  private async filterOf(call: AgentsCall): Promise<MailFilter> {
    return call.args.thread === undefined
      ? { project: call.args.project }
      : { thread: (await this.directory.joined(call)).id };
  }

  private async unread(
    call: AgentsCall,
    filter: MailFilter,
  ): Promise<Answer & { messages: MessageHeader[]; unread: number }> {
    const { cursor = 0, limit = MESSAGE_PAGE, mark_read } = call.args;
    // Marking always starts at the oldest: mail before a cursor, as in a thread that was joined since, would be consumed unseen.
    const { unread, rows } = await this.mailboxes.unread(
      call.caller,
      filter,
      mark_read ? 0 : Number(cursor),
      limit + 1,
    );
    const { items, ...page } = pageOfHeaders(call, rows, 'position');
    return { messages: items, unread, ...page };
  }

  private async consuming(
    call: AgentsCall,
    answer: Answer & { unread: number },
    messages: MessageHeader[],
  ): Promise<Answer> {
    const mine: Shown = {
      ids: messages.map(({ id }) => id),
      unread: answer.unread,
      next_cursor: answer.next_cursor ?? null,
    };
    const marks = messages.map(({ thread, seq }) => ({ thread, seq }));
    const { shown = mine } = (await this.log.execute(call, markRead, { by: call.caller, marks, shown: mine }))
      .result;
    if (shown.ids.join() === mine.ids.join()) return answer;
    const first = (await this.tables.messages(call.caller.workspace, shown.ids)).map(headerOf);
    return {
      ...answer,
      messages: first,
      unread: shown.unread,
      next_cursor: shown.next_cursor,
      truncated: shown.next_cursor !== null,
    };
  }
}
