import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault, Stage } from './faults.js';
import type { History } from './history.js';
import type { Gateways } from './load/gateways.js';
import { eventually, revive, type Rig } from './rig.js';

/** Acknowledged before each step, so that it strikes a cluster that is at work, however slow the machine is. */
const COMMANDS_BETWEEN = 12;

/** Carries out the plan of faults, and waits for the cluster to recover from each. */
export class Nemesis<Of extends Rig> {
  constructor(
    private readonly stage: Stage<Of>,
    private readonly gateways: Gateways,
    private readonly history: History,
  ) {}

  async strike(step: Fault<Of>[]): Promise<void> {
    const isAlone = step.some(({ mayFail }) => mayFail);
    if (isAlone) await this.calm();
    await this.seeProgress();
    let began = performance.now();
    await Promise.all(step.map((fault) => fault.inject(this.stage)));
    // An outage counts from when the last replica has gone.
    if (step.some(({ mayFail }) => mayFail?.length)) began = performance.now();
    if (isAlone) await this.stage.callEveryService();
    await sleep(Math.max(...step.map(({ lastsMs }) => lastsMs)));
    const ended = performance.now();
    // What began under such a promise must end before the next fault can break it.
    const promised = isAlone && this.gateways.underWay();
    for (const fault of step) {
      await fault.heal?.(this.stage);
      this.history.faults.push({
        kind: fault.kind,
        target: fault.target,
        mayFail: fault.mayFail,
        began,
        ended,
      });
    }
    await promised;
    await this.recover(step.map(({ kind }) => kind).join(' and '));
  }

  /** Waits until nothing is left of earlier faults: no call that they delayed, and no dead connection in a pool. */
  async calm(): Promise<void> {
    await this.gateways.underWay();
    await eventually(() => this.stage.isCalm());
  }

  async seeProgress(): Promise<void> {
    const { commands, faults, mishaps } = this.history;
    const from = commands.length;
    const isEnough = (): boolean =>
      commands.slice(from).filter(({ outcome }) => outcome === 'acknowledged').length >= COMMANDS_BETWEEN;
    if (!(await eventually(isEnough))) mishaps.push(`writes did not resume after fault ${faults.length}`);
  }

  private async recover(after: string): Promise<void> {
    const { fleet, mishaps } = this.stage;
    for (const replica of fleet.replicas.filter(({ isRunning }) => !isRunning)) {
      mishaps.push(`${replica.service} ended unasked after ${after}: ${replica.output.slice(-600)}`);
      await revive(replica, mishaps);
    }
    const areReady = async (): Promise<boolean> =>
      (await Promise.all(fleet.replicas.map((replica) => replica.isReady()))).every(Boolean);
    if (!(await eventually(areReady))) mishaps.push(`not every replica was ready again after ${after}`);
  }
}
