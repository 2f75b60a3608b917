import { Injectable } from '@nestjs/common';
import type { RecordedEvent } from '#contracts';
import { EventLog, LogReader, type Selection, serverOrigin } from '#platform/event-log';
import { type Withdrawal, withdrawNotice } from './notice.deciders.js';
import { ThreadTables } from './thread-tables.js';

/** Erases the messages that quote a trail or a lock whose text is gone. */
@Injectable()
export class Withdrawals {
  constructor(
    private readonly log: EventLog,
    private readonly reader: LogReader,
    private readonly tables: ThreadTables,
  ) {}

  async carryOut(workspace: string, withdrawal: Withdrawal): Promise<void> {
    const messageId = await this.messageOf(workspace, withdrawal);
    const { head } = await this.log.execute(serverOrigin(workspace), withdrawNotice, {
      withdrawal,
      messageId,
    });
    await this.tables.reach(workspace, head);
  }

  /** A message does not name its notice. One command appends it and, right after it, the mark that the notice is delivered. */
  private async messageOf(
    workspace: string,
    { stream, position, data }: Withdrawal,
  ): Promise<string | undefined> {
    const first = async (selection: Omit<Selection, 'limit'>): Promise<RecordedEvent | undefined> =>
      (await this.reader.select(workspace, { ...selection, limit: 1 }))[0];

    const notice = await first({ stream, types: ['notice.raised'], before: position, newestFirst: true });
    if (!notice) return undefined;
    const mark = await first({
      topics: ['messages'],
      types: ['notices.delivered'],
      data: { up_to: notice.position },
      after: notice.position,
    });
    if (!mark) return undefined;
    const posted = await first({ positions: [mark.position - 1] });
    if (posted?.type !== 'message.posted') return undefined;
    // A notice that had lost its text by its turn became no message, and then this one is somebody else's.
    const isOfSameCommand = posted.at === mark.at && posted.keyId === mark.keyId;
    return isOfSameCommand && posted.text?.subject.includes(data.about) ? posted.data.id : undefined;
  }
}
