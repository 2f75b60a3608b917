import { closeSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { type PGlite, protocol } from '@electric-sql/pglite';
import { createPgConfig } from '@electric-sql/pglite/node-postgres';
import { type Home, StartupError } from '#platform/config';
import { logger } from '#platform/telemetry';
import { DatabaseFault, type Fault, UnopenableDatabase } from '../faults.js';
import { Crash, Engine } from './engine.js';
import { lock, prepareFolder } from './folder.js';
import { isOutOfRoom, Room } from './room.js';

const RESTART_EVERY_MS = 2_000;
/** The messages of Postgres's protocol after which a client waits for an answer: Query and Sync. */
const LAST_MESSAGES = ['Q', 'S'];

type Send = PGlite['execProtocolStream'];

/** Postgres in this process. It is started again after a crash, as its own supervisor would do. */
export class Embedded {
  readonly poolOptions: object;
  private readonly parsedStatements: Record<string, unknown>;
  private isDamaged: boolean;
  private failedRestartAt?: number;

  private constructor(
    private readonly lockDescriptor: number,
    private readonly dataDir: string,
    private readonly room: Room,
    private engine: Engine,
  ) {
    const send: Send = (...args) => this.send(...args);
    // PGlite's adapter needs only these two, so that the pool can outlast an engine.
    const config = createPgConfig({ waitReady: Promise.resolve(), execProtocolStream: send } as PGlite);
    this.poolOptions = { ...config, max: 1, idleTimeoutMillis: 0 };
    this.parsedStatements = config.connection.parsedStatements;
    this.isDamaged = engine.damaged.length > 0;
  }

  static async open(home: Home, replace: boolean): Promise<Embedded> {
    const descriptor = lock(home);
    try {
      const dataDir = await prepareFolder(home, replace);
      // Without this file, PGlite would make a new database on top of what is there.
      if (!existsSync(join(dataDir, 'PG_VERSION'))) throw new Crash('its file PG_VERSION is missing');
      return new Embedded(descriptor, dataDir, new Room(home.folder), await Engine.start(dataDir));
    } catch (error) {
      closeSync(descriptor);
      if (error instanceof Crash ? error.isFullDisk : isOutOfRoom(error))
        throw new StartupError(`The disk of ${home.folder} is full. Free some space, and start again.`);
      throw error instanceof Crash ? new UnopenableDatabase(error.message) : error;
    }
  }

  get damaged(): string[] {
    return this.engine.damaged;
  }

  get isRunning(): boolean {
    return !this.engine.crash;
  }

  /** Why it should be given no new data now, if it should not. */
  obstacle(): DatabaseFault | undefined {
    return this.isDamaged ? new DatabaseFault('damaged') : this.room.shortage();
  }

  note(fault: Fault): void {
    if (fault === 'full') this.room.noteFull();
    if (fault === 'damaged') this.isDamaged = true;
  }

  /** Only for whoever holds the one connection, before its first statement: no transaction may span two engines. */
  async restartIfCrashed(): Promise<void> {
    const { crash } = this.engine;
    if (!crash) return;
    if (this.failedRestartAt !== undefined) {
      const isDue = performance.now() - this.failedRestartAt >= RESTART_EVERY_MS;
      const obstacle = this.room.shortage() ?? (isDue ? undefined : faultOf(crash));
      if (obstacle) throw obstacle;
    }
    logger.error({ cause: crash.message }, 'the database has crashed, and is started again');
    try {
      this.engine = await Engine.start(this.dataDir);
    } catch (error) {
      this.failedRestartAt = performance.now();
      this.engine.crash = error as Crash;
      if (this.engine.crash.isFullDisk) this.room.noteFull();
      throw faultOf(this.engine.crash);
    }
    this.failedRestartAt = undefined;
    this.isDamaged = this.engine.damaged.length > 0;
    for (const name of Object.keys(this.parsedStatements)) delete this.parsedStatements[name];
  }

  async close(): Promise<void> {
    await this.engine.stop();
    closeSync(this.lockDescriptor);
  }

  /** After a crash every statement is answered with an error, as the pool would otherwise wait for ever. */
  private async send(...[message, options]: Parameters<Send>): ReturnType<Send> {
    try {
      if (this.engine.crash) throw this.engine.crash;
      return await this.engine.pglite.execProtocolStream(message, options);
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      if (!LAST_MESSAGES.includes(String.fromCharCode(message[0] ?? 0))) return [];
      const failure = new protocol.messages.DatabaseError(error.message, 0, 'error');
      failure.code = error.isFullDisk ? '53100' : '57P02';
      return [failure, new protocol.messages.ReadyForQueryMessage(0, 'I')];
    }
  }
}

function faultOf(crash: Crash): DatabaseFault {
  return new DatabaseFault(crash.isFullDisk ? 'full' : 'damaged');
}
