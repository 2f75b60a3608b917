import { Injectable } from '@nestjs/common';
import { type Call, type ErrorCode, isRepeatable, MindError } from '#contracts';
import { EventLog, LogReader } from '#platform/event-log';

/** These say that the call was not judged, so they promise nothing about another sending of it. */
const NO_VERDICT: ErrorCode[] = ['unavailable', 'rate_limited'];

function isVerdict(error: unknown): error is MindError {
  return error instanceof MindError && !NO_VERDICT.includes(error.code);
}

/**
 * An earlier sending of a call may be held up, as in a replica that is paused. So a refusal is recorded before the caller
 * hears of it, and that sending is then refused too.
 */
@Injectable()
export class FinalRefusals {
  constructor(
    private readonly log: EventLog,
    private readonly reader: LogReader,
  ) {}

  async around(call: Call, send: (call: Call) => Promise<unknown>): Promise<unknown> {
    try {
      return await send(call);
    } catch (error) {
      if (!isRepeatable(call.command) || !isVerdict(error)) throw error;
      const isFinal = await this.log.makeFinal(call, error);
      if (isFinal) throw error;
      return this.askForFirstResult(call, send);
    }
  }

  /** An earlier sending was carried out, perhaps after this one was judged. */
  private async askForFirstResult(call: Call, send: (call: Call) => Promise<unknown>): Promise<unknown> {
    const head = (await this.reader.head(call.caller.workspace)) ?? call.head;
    try {
      return await send({ ...call, head });
    } catch (error) {
      if (!isVerdict(error)) throw error;
      throw new MindError(
        error.code,
        `${error.message} The first call with this idempotency_key was carried out.`,
        {
          hint: error.hint,
          details: { ...error.details, carried_out: true },
        },
      );
    }
  }
}
