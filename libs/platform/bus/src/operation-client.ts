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

/** Calls an operation of another service. */
@Injectable()
export class OperationClient {
  constructor(
    private readonly bus: Bus,
    private readonly parcels: Parcels,
  ) {}

  call<Op extends Operation>(operation: Op, call: Call<Op>): Promise<ResultOf<Op>> {
    return inSpan(`request ${subjectOf(operation)}`, { kind: 'CLIENT' }, () =>
      payloadBytes(call) <= LARGEST_PAYLOAD_BYTES - ENVELOPE_BYTES
        ? this.deliver<Op>(operation, { call })
        : this.parcels.lend(call.args, (parcel) =>
            this.deliver<Op>(operation, { call: { ...call, args: {} }, parcel }),
          ),
    );
  }

  isUp(service: Service): Promise<boolean> {
    return this.bus.request<boolean>(pingSubjectOf(service), {}, PING_MS).catch(() => false);
  }

  /** Sending again is safe: every attempt carries the same command id, and the log applies it once. */
  private async deliver<Op extends Operation>(
    operation: Op,
    contents: Pick<Envelope, 'call' | 'parcel'>,
  ): Promise<ResultOf<Op>> {
    const started = performance.now();
    let mayHaveArrived = false;
    for (let elapsed = 0; elapsed < operation.deadlineMs; elapsed = performance.now() - started) {
      const remainingMs = operation.deadlineMs - elapsed;
      const envelope: Envelope = { ...contents, remainingMs, trace: currentTrace() };
      try {
        // Half the time at most, so that another replica can take over from one that died mid-call.
        const patience = Math.min(remainingMs, operation.deadlineMs / 2);
        return await this.bus.request<ResultOf<Op>>(subjectOf(operation), envelope, patience);
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
        mayHaveArrived ||= !error.nobodyListening;
        if (!mayHaveArrived && elapsed > WAIT_FOR_LISTENER_MS) throw notRunning(operation.service);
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
