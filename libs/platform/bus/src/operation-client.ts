import { Injectable } from '@nestjs/common';
import type { Call, Operation, ResultOf, Service } from '#contracts';
import { inSpan } from '#platform/telemetry';
import { Bus, payloadBytes } from './bus.js';
import { type Contents, Delivery } from './delivery.js';
import { pingSubjectOf, subjectOf } from './envelope.js';
import { Parcels } from './parcels.js';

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
    const waitsMs = operation.waitsMs?.(call.args) ?? 0;
    const deliver = (contents: Contents): Promise<ResultOf<Op>> =>
      new Delivery<ResultOf<Op>>(this.bus, operation, contents, waitsMs).run();
    return inSpan(`request ${subjectOf(operation)}`, { kind: 'CLIENT' }, () =>
      payloadBytes(call) <= this.bus.largestPayloadBytes - ENVELOPE_BYTES
        ? deliver({ call })
        : this.parcels.lend(call.args, (parcel) => deliver({ call: { ...call, args: {} }, parcel })),
    );
  }

  isUp(service: Service): Promise<boolean> {
    return this.bus.request<boolean>(pingSubjectOf(service), {}, PING_MS).catch(() => false);
  }
}
