import type { Call, Operation, Service } from '#contracts';
import type { TraceCarrier } from '#platform/telemetry';

export const CANCEL_SUBJECT = 'mind.cancel';

export interface Envelope {
  call: Call;
  /** Where the call's arguments are, if they did not fit. */
  parcel?: string;
  /** Of a call that waits: broadcasting this id ends the wait. */
  waitId?: string;
  /** A length of time, not a moment, so that clocks need not agree. */
  remainingMs: number;
  trace: TraceCarrier;
}

export function subjectOf(operation: Operation): string {
  return `mind.${operation.service}.${operation.name}`;
}

export function pingSubjectOf(service: Service): string {
  return `mind.ping.${service}`;
}
