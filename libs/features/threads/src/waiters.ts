import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Head, LIMITS, MAIL_SUBJECT, MindError } from '#contracts';
import { Bus } from '#platform/bus';
import { Projector } from '#platform/event-log';
import { logger } from '#platform/telemetry';
import { Mailboxes } from './mailboxes.js';
import { threadsProjection } from './threads.projection.js';

interface Mail {
  workspace: string;
  head: Head;
  agents: string[];
}

export interface Wait {
  workspace: string;
  /** The agent's name, and those that it shares, such as its project's address. */
  names: string[];
  ms: number;
  /** Aborts when the caller has gone. */
  signal?: AbortSignal;
}

/** What the last look at a workspace's mail found. */
interface Checked {
  state: string;
  digests: Map<string, string>;
}

function full(who: string, limit: number): MindError {
  return new MindError('rate_limited', `${who} is at its limit of ${limit} waiting calls.`, {
    hint: 'Read the inbox instead, and wait again later.',
  });
}

/** One waiting call. It holds a timer and nothing else. */
export class Waiter {
  private news?: Head;
  private isOver = false;
  private resume?: () => void;

  wake(head: Head): void {
    if (head.position > (this.news?.position ?? 0)) this.news = head;
    this.resume?.();
  }

  end(): void {
    this.isOver = true;
    this.resume?.();
  }

  /** A head at which there may be mail, also from while the caller was looking. Undefined when the wait is over. */
  async next(): Promise<Head | undefined> {
    if (!this.news && !this.isOver) await new Promise<void>((resolve) => (this.resume = resolve));
    const { news } = this;
    this.news = undefined;
    return this.isOver ? undefined : news;
  }
}

/** This replica's waiting calls. A broadcast wakes them at once, and following the log makes it certain. */
@Injectable()
export class Waiters implements OnModuleInit {
  private readonly waiting = new Map<string, Map<string, Set<Waiter>>>();
  private readonly all = new Set<Waiter>();
  private readonly counts = new Map<string, number>();
  private readonly checked = new Map<string, Checked>();

  constructor(
    private readonly bus: Bus,
    private readonly projector: Projector,
    private readonly mailboxes: Mailboxes,
  ) {
    bus.subscribe(MAIL_SUBJECT, (mail: Mail) => this.wake(mail));
    bus.leaving.signal.addEventListener('abort', () => this.all.forEach((waiter) => waiter.end()));
  }

  get isLeaving(): boolean {
    return this.bus.leaving.signal.aborted;
  }

  onModuleInit(): void {
    this.projector.keepCurrent(threadsProjection, (workspace, head) => {
      this.wakeThoseWithMail(workspace, head).catch((err: unknown) =>
        logger.warn({ err }, 'waiting calls could not be checked'),
      );
    });
  }

  announce(workspace: string, head: Head, agents: string[]): void {
    this.bus.broadcast(MAIL_SUBJECT, { workspace, head, agents } satisfies Mail);
  }

  async during<Result>(
    { workspace, names, ms, signal }: Wait,
    work: (waiter: Waiter) => Promise<Result>,
  ): Promise<Result> {
    const count = this.counts.get(workspace) ?? 0;
    if (count >= LIMITS.waitingCalls) throw full('This workspace', LIMITS.waitingCalls);
    if (this.all.size >= LIMITS.waitingCallsInAll) throw full('This replica', LIMITS.waitingCallsInAll);
    this.counts.set(workspace, count + 1);
    const waiter = new Waiter();
    const byAgent = this.waiting.get(workspace) ?? new Map<string, Set<Waiter>>();
    this.waiting.set(workspace, byAgent);
    for (const name of names) {
      const waiters = byAgent.get(name) ?? new Set<Waiter>();
      waiters.add(waiter);
      byAgent.set(name, waiters);
    }
    this.all.add(waiter);
    const timer = setTimeout(() => waiter.end(), this.isLeaving ? 0 : ms);
    if (signal?.aborted) waiter.end();
    signal?.addEventListener('abort', () => waiter.end());
    try {
      return await work(waiter);
    } finally {
      clearTimeout(timer);
      this.all.delete(waiter);
      for (const name of names) {
        byAgent.get(name)?.delete(waiter);
        if (byAgent.get(name)?.size === 0) byAgent.delete(name);
      }
      this.counts.set(workspace, (this.counts.get(workspace) ?? 0) - 1);
      if (byAgent.size === 0)
        for (const map of [this.waiting, this.counts, this.checked]) map.delete(workspace);
    }
  }

  private wake({ workspace, head, agents }: Mail): void {
    for (const agent of agents)
      for (const waiter of this.waiting.get(workspace)?.get(agent) ?? []) waiter.wake(head);
  }

  private async wakeThoseWithMail(workspace: string, head: Head): Promise<void> {
    const state = `${head.topics.messages} ${head.topics.threads}`;
    const names = [...(this.waiting.get(workspace)?.keys() ?? [])];
    const before = this.checked.get(workspace);
    if (names.length === 0 || before?.state === state) return;
    // An address always has old mail, so only a change wakes all who work on its project.
    const digests = await this.mailboxes.digests(workspace, names);
    const agents = [...digests.keys()].filter((name) => digests.get(name) !== before?.digests.get(name));
    this.wake({ workspace, head, agents });
    this.checked.set(workspace, { state, digests });
  }
}
