import { Injectable } from '@nestjs/common';
import { type Call, type Head, messageOf, MindError, noticeErase } from '#contracts';
import { OperationClient } from '#platform/bus';

/** The messages that quote a trail or a lock. The threads service erases them once their notices are withdrawn. */
@Injectable()
export class NoticeCopies {
  constructor(private readonly services: OperationClient) {}

  /** Waits for that, and gives the messages' ids. `head` holds the withdrawals. */
  async erased(call: Call, head: Head, withdrawn: string[]): Promise<string[]> {
    const messages: string[] = [];
    try {
      for (const id of withdrawn) {
        const { erased } = await this.services.call(noticeErase, { ...call, head, args: { id } });
        messages.push(...erased);
      }
    } catch (error) {
      const message = `The text is erased, but a message that quotes it is not yet. ${messageOf(error)}`;
      throw new MindError('unavailable', message, {
        hint: 'The threads service erases it when it is back, before it shows any mail.',
      });
    }
    return messages;
  }
}
