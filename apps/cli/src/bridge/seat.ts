import { hash } from 'node:crypto';
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { messageOf } from '#contracts';
import type { CheckoutIdentity } from '../identity/checkouts.js';
import { exclusively, privateFolder, writeJson } from '../identity/files.js';
import { firstSeat, isHandingOver, seatsByPreference } from '../identity/kinship.js';
import {
  allLeases,
  type Lease,
  leasePath,
  LEASES,
  liveLeases,
  type SeatId,
  seatRecords,
  seatsFolder,
} from '../identity/leases.js';
import { ancestorsOfThisProcess, isRunning, thisProcess } from '../identity/processes.js';

/** A client may start a new bridge before it has ended the old one. This long after its start, the new one stops waiting for that. */
const HANDOVER_MS = { whileCalled: 1_000, otherwise: 3_000 };
const POLL_MS = 25;

/** What a bridge says of itself in its lease, and may change. */
export type Standing = Omit<Lease, 'key' | 'series' | 'seat' | 'process' | 'ancestors'>;

/** The kernel frees the lock on any exit. Undefined if another process holds it. */
function lockSeat(home: string, series: string, seat: number): number | undefined {
  const descriptor = openSync(join(seatsFolder(home, series), `${seat}.lock`), 'a+', 0o600);
  if (tryLock(descriptor)) return descriptor;
  closeSync(descriptor);
  return undefined;
}

/** A bridge in another container of the same home looks dead from here, so the lock decides. */
function clearDeadLeases(home: string): void {
  for (const { key, series, seat } of allLeases(home).filter((lease) => !isRunning(lease.process))) {
    mkdirSync(seatsFolder(home, series), { recursive: true });
    const descriptor = lockSeat(home, series, seat);
    if (descriptor === undefined) continue;
    rmSync(leasePath(home, key), { force: true });
    closeSync(descriptor);
  }
}

/** A bridge's place among those of its checkout. A lock holds it, and a lease tells hooks and commands of it. */
export class Seat {
  readonly series: string;
  number = 1;
  /** Once it is sure that no earlier bridge is about to hand a seat over. */
  readonly settled: Promise<void>;
  private descriptor?: number;
  private written?: string;
  private hasFailed = false;
  private isCalled = false;
  private readonly process = thisProcess();
  private readonly ancestors = ancestorsOfThisProcess();

  constructor(
    private readonly home: string,
    checkout: CheckoutIdentity,
    givenName: string | undefined,
    private readonly standingAt: (seat: number) => Standing,
  ) {
    this.series = givenName ? `${checkout.name}@${hash('sha1', givenName).slice(0, 8)}` : checkout.name;
    this.settled = this.take().catch((problem: unknown) => {
      console.error(`This bridge cannot be told from others in its checkout: ${messageOf(problem)}`);
    });
  }

  get id(): SeatId {
    return { series: this.series, seat: this.number };
  }

  private get key(): string {
    return `${this.series}#${this.number}`;
  }

  /** A call is waiting for `settled`. */
  hurry(): void {
    this.isCalled = true;
  }

  /** Brings the lease up to date, if anything in it has changed. */
  publish(): void {
    if (this.descriptor === undefined) return;
    const { key, series, number: seat, process, ancestors } = this;
    const lease: Lease = { ...this.standingAt(seat), key, series, seat, process, ancestors };
    const text = JSON.stringify(lease);
    if (text === this.written) return;
    try {
      writeJson(leasePath(this.home, key), lease);
      this.written = text;
    } catch (problem) {
      // Calls go on, and the bridge's next look tries again.
      if (!this.hasFailed) console.error(`Hooks may not find this bridge: ${messageOf(problem)}`);
      this.hasFailed = true;
    }
  }

  release(): void {
    if (this.descriptor === undefined) return;
    rmSync(leasePath(this.home, this.key), { force: true });
    closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private async take(): Promise<void> {
    const { home, series, ancestors } = this;
    privateFolder(home, join('seats', series));
    const preferred = seatsByPreference(ancestors, seatRecords(home, series));
    const taken = new Set<number>();
    // Clearing holds a free seat's lock for a moment, in which its own bridge must not find it taken.
    exclusively(privateFolder(home, LEASES), () => {
      clearDeadLeases(home);
      let isSeated = false;
      while (!isSeated) {
        const seat = firstSeat(preferred, taken);
        isSeated = this.moveTo(seat);
        if (!isSeated) taken.add(seat);
      }
    });
    await this.awaitHandover(taken);
    writeJson(join(seatsFolder(home, series), `${this.number}.json`), { seat: this.number, ancestors });
  }

  /** Returns whether the seat was free. */
  private moveTo(seat: number): boolean {
    const descriptor = lockSeat(this.home, this.series, seat);
    if (descriptor === undefined) return false;
    this.release();
    this.descriptor = descriptor;
    this.number = seat;
    this.written = undefined;
    this.publish();
    return true;
  }

  /** `taken` are the seats that it would rather have had. */
  private async awaitHandover(taken: Set<number>): Promise<void> {
    const startedAt = performance.now();
    const holders = (): Lease[] =>
      liveLeases(this.home).filter((lease) => lease.series === this.series && taken.has(lease.seat));
    const awaited = holders().filter((lease) => isHandingOver(lease, this.ancestors));
    while (awaited.length > 0 && this.descriptor !== undefined) {
      const hasMoved = awaited.some(({ seat }) => this.moveTo(seat));
      if (hasMoved) return;
      const isPressed = this.isCalled && !holders().some((lease) => lease.isLeaving);
      if (performance.now() - startedAt > HANDOVER_MS[isPressed ? 'whileCalled' : 'otherwise']) return;
      await sleep(POLL_MS);
    }
  }
}
