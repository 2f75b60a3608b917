import { Injectable } from '@nestjs/common';
import { answerBytes, fitting, joinedNotices, MindError, startOf } from '#contracts';
import { type Committed, EventLog, LogReader, newId } from '#platform/event-log';
import {
  Addresses,
  cannotReach,
  Recipients,
  type Remarks,
  remarksOn,
  undeliverable,
} from '#platform/recipients';
import { type AgentsCall, type Answer, Directory, readersOf } from './directory.js';
import { type Posted, postMessage } from './message.deciders.js';
import { headerOf } from './summaries.js';
import { ThreadTables } from './thread-tables.js';
import type { Thread } from './thread.js';
import { Waiters } from './waiters.js';

/** The modes of `agents` that write a message or read its body. */
@Injectable()
export class MessageModes {
  constructor(
    private readonly log: EventLog,
    private readonly reader: LogReader,
    private readonly tables: ThreadTables,
    private readonly directory: Directory,
    private readonly waiters: Waiters,
    private readonly recipients: Recipients,
    private readonly addresses: Addresses,
  ) {}

  async post(call: AgentsCall): Promise<Answer> {
    const { workspace, agent } = call.caller;
    const { result, head, remarks } = await this.commit(call).catch(async (error: unknown) => ({
      ...(await this.log.refuse<Posted>(call, error)),
      remarks: {},
    }));
    const { members, ...posted } = result;
    const others = members.filter((member) => member !== agent);
    this.waiters.announce(workspace, head, others);
    return { ...posted, ...remarks };
  }

  async read({
    caller,
    args: { message_id, message_ids, whole, cursor = '0' },
  }: AgentsCall): Promise<Answer> {
    if ((message_id === undefined) === (message_ids === undefined))
      throw new MindError('invalid', 'The mode message needs message_id or message_ids, and not both.');
    const ids = [...new Set(message_ids ?? [message_id ?? ''])];
    const rows = await this.tables.messages(caller.workspace, ids);
    const threads = await this.tables.threads(caller, {
      ...readersOf(caller),
      ids: rows.map(({ thread }) => thread),
    });
    const seen = ids.flatMap(
      (id) => rows.find((row) => row.id === id && threads.some((thread) => thread.id === row.thread)) ?? [],
    );
    if (seen.length < ids.length) {
      const unknown = ids.filter((id) => !seen.some((row) => row.id === id));
      throw new MindError('not_found', `There is no such message in your threads: ${unknown.join(', ')}.`, {
        details: { unknown },
      });
    }

    const events = await this.reader.select(caller.workspace, {
      positions: seen.map(({ position }) => position),
      limit: ids.length,
    });
    const bodies = new Map(
      events.map((event) => [event.position, event.type === 'message.posted' ? event.text?.body : undefined]),
    );
    const all = seen.map((row) => ({ ...headerOf(row), body: bodies.get(row.position) ?? '' }));
    const room = answerBytes(whole);
    const [first] = all;
    if (message_id === undefined || !first) {
      const fit = fitting(all, room);
      const notice = `${all.length - fit.length} of them do not fit. Ask again for those, or give whole.`;
      return {
        messages: fit,
        truncated: fit.length < all.length,
        notice: fit.length < all.length ? notice : undefined,
      };
    }
    const rest = first.body.slice(Number(cursor)).toWellFormed();
    const body = startOf(rest, room);
    const truncated = body.length < rest.length;
    const next_cursor = truncated ? String(Number(cursor) + body.length) : null;
    return { message_id, body, messages: [{ ...first, body: undefined }], truncated, next_cursor };
  }

  private async commit(call: AgentsCall): Promise<Committed<Posted> & { remarks: Remarks }> {
    const { caller: by, args } = call;
    const { subject = '', body = '', tags = [], reply_to } = args;
    const thread = await this.directory.joined(call);
    if (reply_to !== undefined) {
      const [earlier] = await this.tables.messages(by.workspace, [reply_to]);
      if (earlier?.thread !== thread.id)
        throw new MindError('invalid', 'reply_to must be the id of a message in the same thread.');
    }
    const shutOut = await this.checkReaders(call, thread);
    const others = thread.members.filter((member) => member !== by.agent);
    const { notice, doubtful } = remarksOn(await this.addresses.removedAmong(call, others));
    const remarks = { notice: joinedNotices(shutOut, notice), doubtful };
    const message = { id: newId('msg'), thread: thread.id, subject, body, tags, reply_to };
    return { ...(await this.log.execute(call, postMessage, { by, ...message })), remarks };
  }

  /** Keys change after a thread has begun. A post that nobody would get is refused, and one that some would miss says so. */
  private async checkReaders(
    call: AgentsCall,
    { project, members, addresses }: Thread,
  ): Promise<string | undefined> {
    if (project === null) return undefined;
    const others = members.filter((member) => member !== call.caller.agent);
    const agents = others.filter((member) => !addresses?.includes(member));
    const outsiders = await this.recipients.outside(call, agents, [project]);
    if (outsiders.length === 0) return undefined;
    if (outsiders.length === others.length) throw undeliverable(outsiders, project);
    return cannotReach(outsiders, project);
  }
}
