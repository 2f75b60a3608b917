import { join } from 'node:path';
import { jsonFilesIn, jsonIn } from './files.js';
import { type Ancestor, isRunning, type ProcessId } from './processes.js';

export const LEASES = 'leases';

/** The options of a client that say who calls. */
export interface Speaker {
  /** `X-Mind-Agent`: a name that someone chose. */
  agent?: string;
  /** `X-Mind-Default-Agent`: the name that comes from the checkout. */
  defaultAgent?: string;
}

/** What a running bridge tells the other processes of its machine. */
export interface Lease {
  /** Unique on the machine, and the same after a restart. */
  key: string;
  checkoutName: string;
  checkoutId: string;
  root: string;
  /** 1 for the first bridge in a checkout, 2 for the second. */
  seat: number;
  /** Who it speaks as now. Empty where its key names the agent. */
  speaker: Speaker;
  url: string;
  process: ProcessId;
  ancestors: Ancestor[];
  /** The name in `MIND_AGENT` or `--agent`. Such a bridge leaves the checkout's own seats free. */
  givenName?: string;
  /** Its client has gone, and it is finishing its chores. */
  isLeaving?: boolean;
}

export function leasePath(home: string, key: string): string {
  return join(home, LEASES, `${key}.json`);
}

export function allLeases(home: string): Lease[] {
  const leases = jsonFilesIn(join(home, LEASES)).flatMap((path) => jsonIn<Lease>(path) ?? []);
  return leases.filter((lease) => lease.process && Array.isArray(lease.ancestors));
}

/** Without those that a crash left behind. */
export function liveLeases(home: string): Lease[] {
  return allLeases(home).filter((lease) => isRunning(lease.process));
}

/** What outlasts a bridge, for the next one that takes its seat. */
export interface SeatRecord {
  seat: number;
  ancestors: Ancestor[];
  /** The agent whose session the bridge started, and has not ended. */
  sessionAgent?: string;
}

/** `series` is a checkout's name, with more after it for bridges that were given a name. */
export function seatsFolder(home: string, series: string): string {
  return join(home, 'seats', series);
}

export function seatRecords(home: string, series: string): SeatRecord[] {
  const records = jsonFilesIn(seatsFolder(home, series)).flatMap((path) => jsonIn<SeatRecord>(path) ?? []);
  return records.filter(({ seat, ancestors }) => Number.isInteger(seat) && Array.isArray(ancestors));
}
