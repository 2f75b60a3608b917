import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { type Call, MindError, type Operation, type ResultOf, type Service } from '#contracts';
import { currentTrace, inSpan } from '#platform/telemetry';
import { Bus, LARGEST_PAYLOAD_BYTES, NoAnswer, payloadBytes } from './bus.js';
import { type Envelope, pingSubjectOf, subjectOf } from './envelope.js';
import { tooSlow } from './operation-host.js';
import { Parcels } from './parcels.js';

const RETRY_PAUSE_MS = 100;
/** Long enough to ride out a restart, short enough that a service that is down fails fast. */
const WAIT_FOR_LISTENER_MS = 3_000;
const PING_MS = 1_000;
const ENVELOPE_BYTES = 2_048;

type Contents = Pick<Envelope, 'call' | 'parcel'>;

/** Calls an operation of another service. */
@Injectable()
export class OperationClient {
  constructor(
    private readonly bus: Bus,
    private readonly parcels: Parcels,
  ) {}

  call<Op extends Operation>(operation: Op, call: Call<Op>): Promise<ResultOf<Op>> {
    const waitsMs = operation.waitsMs?.(call.args) ?? 0;
    return inSpan(`request ${subjectOf(operation)}`, { kind: 'CLIENT' }, () =>
      payloadBytes(call) <= LARGEST_PAYLOAD_BYTES - ENVELOPE_BYTES
        ? this.deliver<Op>(operation, { call }, waitsMs)
        : this.parcels.lend(call.args, (parcel) =>
            this.deliver<Op>(operation, { call: { ...call, args: {} }, parcel }, waitsMs),
          ),
    );
  }

  isUp(service: Service): Promise<boolean> {
    return this.bus.request<boolean>(pingSubjectOf(service), {}, PING_MS).catch(() => false);
  }

  /**
   * A replica that dies mid-call says nothing, so at half the deadline the call is sent again, and the first answer
   * to either counts. That is safe: both carry the same command id, and the log applies it once.
   */
  private deliver<Op extends Operation>(
    operation: Op,
    contents: Contents,
    waitsMs: number,
  ): Promise<ResultOf<Op>> {
    const end = performance.now() + waitsMs + operation.deadlineMs;
    return new Promise((resolve, reject: (error: Error) => void) => {
      // That the second could not be served says nothing about the first.
      const again = (): void =>
        void this.send(operation, contents, end).then(
          resolve,
          (error: MindError) => error.code !== 'unavailable' && reject(error),
        );
      const timer = setTimeout(again, waitsMs + operation.deadlineMs / 2);
      void this.send(operation, contents, end)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }

  /** Tries again while the bus is down or nobody listens. */
  private async send<Op extends Operation>(
    operation: Op,
    contents: Contents,
    end: number,
  ): Promise<ResultOf<Op>> {
    // Before the second sending, or "nothing was changed" could be untrue.
    const giveUpOnListener = performance.now() + Math.min(WAIT_FOR_LISTENER_MS, operation.deadlineMs / 3);
    let mayHaveArrived = false;
    for (let now = performance.now(); now < end; now = performance.now()) {
      const envelope: Envelope = { ...contents, remainingMs: end - now, trace: currentTrace() };
      try {
        return await this.bus.request<ResultOf<Op>>(subjectOf(operation), envelope, envelope.remainingMs);
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
        mayHaveArrived ||= !error.nobodyListening;
        if (!mayHaveArrived && now > giveUpOnListener) throw notRunning(operation.service);
      }
      await sleep(RETRY_PAUSE_MS);
    }
    throw tooSlow(operation);
  }
}

function notRunning(service: Service): MindError {
  return new MindError('unavailable', `The ${service} service is not running. Nothing was changed.`, {
    hint: 'Call health, and try again when it is up.',
  });
}
