import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Head } from '#contracts';
import { Database } from '#platform/database';
import {
  derivedId,
  EventLog,
  Follower,
  LogReader,
  LogWatcher,
  newId,
  readBatch,
  serverOrigin,
  targetOf,
} from '#platform/event-log';
import { DELIVERIES, deliverNotice, type Notice } from './notice.deciders.js';
import { Waiters } from './waiters.js';
import { Withdrawals } from './withdrawals.js';

const TOPICS = ['notices'] as const;

interface Round {
  follower: Follower;
  /** Holds the message of every notice that the follower has passed. */
  head?: Head;
}

/** Turns the notices that other services leave in the log into messages, each once. */
@Injectable()
export class Deliverer implements OnModuleInit {
  private readonly rounds = new Map<string, Round>();

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly reader: LogReader,
    private readonly watcher: LogWatcher,
    private readonly waiters: Waiters,
    private readonly withdrawals: Withdrawals,
  ) {}

  onModuleInit(): void {
    // The follower logs a failure, and the next growth or call tries again.
    this.watcher.onGrowth((workspace, head) => void this.reach(workspace, head).catch(() => undefined));
    this.watcher.onRewind((workspace) => this.rounds.delete(workspace));
  }

  /** Returns a head that holds the message of every notice up to the given one. */
  async reach(workspace: string, head: Head): Promise<Head> {
    if (!head.topics.notices) return head;
    const round = this.rounds.get(workspace) ?? this.begin(workspace);
    await round.follower.reach(targetOf(head, TOPICS));
    return round.head && round.head.position > head.position ? round.head : head;
  }

  private begin(workspace: string): Round {
    const round: Round = {
      follower: new Follower('delivery of notices', async (after) => {
        const [marker] = await this.reader.latestOf(workspace, [DELIVERIES], Number.MAX_SAFE_INTEGER);
        const from = Math.max(after, marker?.type === 'notices.delivered' ? marker.data.up_to : 0);
        const notices = await readBatch(this.database, workspace, TOPICS, from);
        for (const notice of notices) {
          if (notice.type === 'notice.raised') await this.deliver(workspace, notice);
          if (notice.type === 'notice.withdrawn') await this.withdrawals.carryOut(workspace, notice);
        }
        round.head = await this.reader.head(workspace);
        return notices.at(-1)?.position ?? from;
      }),
    };
    this.rounds.set(workspace, round);
    return round;
  }

  private async deliver(workspace: string, notice: Notice): Promise<void> {
    const { to, from, about } = notice.data;
    const server = serverOrigin(workspace);
    const origin =
      from === null ? server : { ...server, caller: { workspace, keyId: notice.keyId, agent: from } };
    const ids = { threadId: derivedId('th', workspace, about, to), messageId: newId('msg') };
    const { result, head } = await this.log.execute(origin, deliverNotice, { notice, ...ids });
    if (result.posted) this.waiters.announce(workspace, head, [to]);
  }
}
