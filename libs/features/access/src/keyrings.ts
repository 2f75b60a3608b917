import { Injectable } from '@nestjs/common';
import type { Head } from '#contracts';
import { Database } from '#platform/database';
import { Follower, readBatch, targetOf } from '#platform/event-log';
import { evolveKeys, type Key, type Keys } from './keys.js';

const TOPICS = ['access'] as const;

export class Keyring {
  readonly keys: Keys = new Map();
  readonly createdAt = new Map<string, string>();
  readonly follower: Follower;
  private readonly idsByHash = new Map<string, string>();

  constructor(database: Database, workspace: string) {
    this.follower = new Follower('list of keys', async (after) => {
      const events = await readBatch(database, workspace, TOPICS, after);
      for (const event of events) {
        evolveKeys(this.keys, event);
        if (event.type !== 'key.created') continue;
        this.createdAt.set(event.data.key_id, event.at);
        if (event.text) this.idsByHash.set(event.text.hash, event.data.key_id);
      }
      return events.at(-1)?.position ?? after;
    });
  }

  withHash(hash: string): Key | undefined {
    return this.keys.get(this.idsByHash.get(hash) ?? '');
  }
}

/** Each workspace's keys, folded from the log in memory. The head tells when they are out of date. */
@Injectable()
export class Keyrings {
  private readonly keyrings = new Map<string, Keyring>();

  constructor(private readonly database: Database) {}

  async at(workspace: string, head: Head): Promise<Keyring> {
    const keyring = this.keyrings.get(workspace) ?? new Keyring(this.database, workspace);
    this.keyrings.set(workspace, keyring);
    await keyring.follower.reach(targetOf(head, TOPICS));
    return keyring;
  }
}
