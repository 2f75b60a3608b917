import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { MindClient } from '#client';
import { type Ingested, type LockTouch, MindError } from '#contracts';
import { type Checkout, CheckoutWatcher, Pusher } from '#platform/checkout';

/** Editors and git write several files in a burst. */
const SETTLE_MS = 150;
/** A watch can miss a change: any on a network drive, and on a local disk one made through a memory map or a hard link. */
const TRUSTED_MS = { local: 60_000, elsewhere: 2_000 };
const RETRY_MS = 10_000;
/** A whole push now and then keeps the view from expiring, and mends one that something else has changed. */
const WHOLE_PUSH_MS = 3_600_000;

export function pusherTo(client: Pick<MindClient, 'call'>, checkout: Checkout, project: string): Pusher {
  return new Pusher(checkout, {
    plan: (hashes) => client.call('ingest_plan', { project, hashes }),
    upload: (upload) => client.call('ingest_upload', { project, ...upload }),
    commit: (commit) => client.call('ingest_commit', { project, ...commit }),
  });
}

export interface Watching {
  /** After each push that changed the view. */
  onSynced?: (result: Ingested) => void;
  onProblem: (problem: unknown) => void;
}

/** Keeps a checkout's own view as the checkout is. It never changes a branch. */
export class WorkingTree {
  private readonly pusher: Pusher;
  private readonly inTurn = pLimit(1);
  private watching?: Watching & { watcher: CheckoutWatcher; heartbeat: NodeJS.Timeout };
  private timer?: NodeJS.Timeout;
  private last?: { result: Ingested; trustedUntil: number };
  /** Unlike `last`, it outlives a push that fails. */
  private pushed?: Ingested;
  private isDirty = true;
  /** The locks that syncs have touched. A sync has no caller of its own to tell. */
  readonly untold = new Map<string, LockTouch>();

  constructor(
    private client: MindClient,
    readonly checkout: Checkout,
    readonly project: string,
  ) {
    this.pusher = pusherTo({ call: (name, args) => this.client.call(name, args) }, checkout, project);
  }

  /** Returns once the view holds every change that was made before the call. */
  async sync(onProgress?: (sent: number, total: number) => void): Promise<Ingested> {
    // Lets a change that the system has reported be noticed first.
    await nextTurn();
    return this.inTurn(async () => {
      if (await this.isViewOff()) this.forget();
      if (this.last && !this.isDirty && performance.now() < this.last.trustedUntil) return this.last.result;
      const before = this.last?.result;
      [this.isDirty, this.last] = [false, undefined];
      const watcher = this.watching?.watcher;
      await watcher?.refresh();
      const result = await this.pusher.push({ ownView: true, onProgress });
      this.pushed = result;
      for (const touch of result.lock_details ?? []) this.untold.set(touch.lock_id, touch);
      const trustedMs = watcher && !watcher.failure ? TRUSTED_MS[watcher.isLocal ? 'local' : 'elsewhere'] : 0;
      this.last = { result, trustedUntil: performance.now() + trustedMs };
      if (result.tree !== before?.tree || result.branch !== before.branch) this.watching?.onSynced?.(result);
      if (watcher?.failure) this.syncIn(RETRY_MS);
      return result;
    });
  }

  /** Later syncs are this agent's. A bridge learns its agent's name only from the calls that it passes on. */
  actAs(agent: string): void {
    this.client = this.client.with({ agent });
  }

  /** Whether the server has this project. It throws if the key may not ask. */
  async isKnown(): Promise<boolean> {
    if (this.last) return true;
    return this.client.call('view_list', { project: this.project, limit: 1 }).then(
      () => true,
      (error: unknown) => {
        if (error instanceof MindError && error.code === 'forbidden') throw error;
        return false;
      },
    );
  }

  /** For when the server may no longer have what it was sent. */
  forget(): void {
    this.pusher.forget();
    this.isDirty = true;
  }

  /** From the next `sync` on, changes are pushed as they happen. A folder that cannot be watched is polled. */
  watch(listeners: Watching): void {
    if (this.watching) return;
    const watcher = new CheckoutWatcher(this.checkout, () => {
      this.isDirty = true;
      this.syncIn(SETTLE_MS);
    });
    const heartbeat = setInterval(() => {
      this.forget();
      this.syncIn(0);
    }, WHOLE_PUSH_MS);
    this.watching = { ...listeners, watcher, heartbeat };
  }

  close(): void {
    this.watching?.watcher.close();
    clearInterval(this.watching?.heartbeat);
    clearTimeout(this.timer);
    this.watching = undefined;
  }

  /** As after the view has expired, or the server's database has gone back to before the last push. */
  private async isViewOff(): Promise<boolean> {
    if (!this.pushed) return false;
    const { branch: view, tree } = this.pushed;
    const now = await this.client.call('ingest_plan', { project: this.project, hashes: [], view });
    return now.tree !== tree;
  }

  private syncIn(ms: number): void {
    if (!this.watching || this.timer) return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.sync().catch((problem: unknown) => {
        this.watching?.onProblem(problem);
        this.syncIn(RETRY_MS);
      });
    }, ms);
  }
}
