import { Injectable } from '@nestjs/common';
import type { Caller, Head } from '#contracts';
import { Database } from '#platform/database';
import { EventLog, Follower, Heads, readBatch, serverOrigin, targetOf } from '#platform/event-log';
import { logger } from '#platform/telemetry';
import { revokeAgain } from './key.deciders.js';
import { evolveKeys, isShownTo, type Key, type Keys } from './keys.js';
import { type Machine, Machines } from './machines/machines.js';
import { SavedRevocations } from './saved-revocations.js';

const TOPICS = ['access'] as const;

export class Keyring {
  readonly keys: Keys = new Map();
  readonly machines = new Machines();
  readonly createdAt = new Map<string, string>();
  readonly follower: Follower;
  private readonly idsByHash = new Map<string, string>();

  constructor(database: Database, workspace: string) {
    this.follower = new Follower('list of keys', async (after) => {
      const events = await readBatch(database, workspace, TOPICS, after);
      for (const event of events) {
        evolveKeys(this.keys, event);
        for (const machine of this.machines.displacedBy(event)) this.endKeysOf(machine);
        this.machines.evolve(event);
        if (event.type !== 'key.created') continue;
        this.createdAt.set(event.data.key_id, event.at);
        if (event.text) this.idsByHash.set(event.text.hash, event.data.key_id);
      }
      return events.at(-1)?.position ?? after;
    });
  }

  /** The ids of the keys that a caller is not shown. */
  hiddenFrom(caller: Pick<Caller, 'projects'>): string[] {
    return [...this.keys.values()].filter((key) => !isShownTo(caller, key)).map((key) => key.key_id);
  }

  withHash(hash: string): Key | undefined {
    return this.keys.get(this.idsByHash.get(hash) ?? '');
  }

  private endKeysOf({ prefixes }: Machine): void {
    for (const key of this.keys.values()) {
      if (key.prefix !== undefined && prefixes.includes(key.prefix)) key.revoked = true;
    }
  }
}

/** Each workspace's keys, folded from the log in memory. The head tells when they are out of date. */
@Injectable()
export class Keyrings {
  private readonly keyrings = new Map<string, Keyring>();
  /** By workspace: the keys that were revoked when its log was rewound, until the log says so again. */
  private readonly revokedBefore = new Map<string, string[]>();

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly saved: SavedRevocations,
    private readonly heads: Heads,
  ) {
    heads.onRewind((workspace) => this.forget(workspace));
  }

  async at(workspace: string, head: Head): Promise<Keyring> {
    const keyring = this.keyrings.get(workspace) ?? new Keyring(this.database, workspace);
    this.keyrings.set(workspace, keyring);
    await keyring.follower.reach(targetOf(head, TOPICS));
    await this.keepRevoked(workspace, keyring);
    return keyring;
  }

  private forget(workspace: string): void {
    const keys = [...(this.keyrings.get(workspace)?.keys.values() ?? [])];
    const revoked = [...keys.filter((key) => key.revoked).map((key) => key.key_id), ...this.saved.all()];
    this.revokedBefore.set(workspace, [
      ...new Set([...(this.revokedBefore.get(workspace) ?? []), ...revoked]),
    ]);
    this.keyrings.delete(workspace);
    // At once, since other gateways may not know of these revocations. If it fails, the next call tries again.
    if (revoked.length > 0)
      this.reload(workspace).catch((err: unknown) => logger.warn({ err }, 'the keys could not be reloaded'));
  }

  private async reload(workspace: string): Promise<void> {
    const head = await this.heads.current(workspace);
    if (head) await this.at(workspace, head);
  }

  /** A key must not come back to life because the database lost its revocation. */
  private async keepRevoked(workspace: string, keyring: Keyring): Promise<void> {
    const known = this.revokedBefore.get(workspace);
    if (!known) return;
    const keyIds = known.filter((keyId) => keyring.keys.get(keyId)?.revoked === false);
    if (keyIds.length > 0) {
      const { head } = await this.log.execute(serverOrigin(workspace), revokeAgain, { keyIds });
      await keyring.follower.reach(targetOf(head, TOPICS));
    }
    if (this.keyrings.get(workspace) === keyring) this.revokedBefore.delete(workspace);
  }
}
