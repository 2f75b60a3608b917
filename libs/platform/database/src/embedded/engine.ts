import { PGlite } from '@electric-sql/pglite';
import { pageinspect } from '@electric-sql/pglite/contrib/pageinspect';
import { vector } from '@electric-sql/pglite-pgvector';
import { messageOf } from '#contracts';
import { Files } from './files.js';
import { findDamage } from './page-check.js';

const SETTINGS = [
  // Postgres's 128 MB would be resident from the start, and the system caches the files anyway.
  'shared_buffers=16MB',
  // The default is fdatasync, which does nothing in PGlite.
  'wal_sync_method=fsync',
  // The default leaves a hole in PGlite, so that a full disk would show only after the commit.
  'file_extend_method=write_zeros',
  // Nothing else runs during an ANALYZE, so it takes a tenth of the usual sample.
  'default_statistics_target=10',
];

/** `-F` turns flushing off. */
export const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
  ...SETTINGS.flatMap((setting) => ['-c', setting]),
];

/** How PGlite leaves Postgres after an ordinary error. Any other exception is a crash. */
const ERROR_STATUS = 100;
/** All that PGlite calls while it runs a statement. */
const ENTRY_POINTS = [
  '_PostgresMainLoopOnce',
  '_PostgresMainLongJmp',
  '_PostgresSendReadyForQueryIfNecessary',
  '_pgl_pq_flush',
  'stackRestore',
] as const;

export class Crash extends Error {
  get isFullDisk(): boolean {
    return this.message.includes('No space left on device');
  }
}

/** One run of Postgres, from its start to its stop or crash. */
export class Engine {
  crash?: Crash;
  /** The tables and indexes in which its start found damage. */
  damaged: string[] = [];
  pglite!: PGlite;
  private lastWords?: string;

  private constructor(private readonly files: Files) {}

  /** Throws a {@link Crash} if it cannot. */
  static async start(dataDir: string): Promise<Engine> {
    const engine = new Engine(new Files(dataDir));
    // Emscripten gives this process the exit code of a Postgres that fails.
    const { exitCode } = process;
    try {
      await engine.boot();
      return engine;
    } catch (error) {
      throw engine.noteCrash(error);
    } finally {
      process.exitCode = exitCode;
    }
  }

  async stop(): Promise<void> {
    if (!this.crash) await this.pglite.close();
  }

  private async boot(): Promise<void> {
    this.pglite = await PGlite.create({
      fs: this.files,
      startParams: START_PARAMS,
      extensions: { vector, pageinspect },
      onStderr: (line) => {
        this.lastWords ??= /^[^[]*\[\d+\] (?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
        return false;
      },
    });
    this.stopAtCrash();
    this.damaged = await findDamage(this.pglite);
    this.files.refuseWipedPages();
  }

  /** PGlite swallows a crash, and goes on calling a Postgres whose memory can no longer be trusted. */
  private stopAtCrash(): void {
    const module = this.pglite.Module as unknown as Record<
      (typeof ENTRY_POINTS)[number],
      (...args: unknown[]) => unknown
    >;
    for (const name of ENTRY_POINTS) {
      const enter = module[name];
      module[name] = (...args) => {
        if (this.crash) throw this.crash;
        try {
          return enter(...args);
        } catch (error) {
          throw (error as { status?: number }).status === ERROR_STATUS ? error : this.noteCrash(error);
        }
      };
    }
  }

  private noteCrash(error: unknown): Crash {
    this.crash ??= new Crash(this.lastWords ?? messageOf(error));
    this.files.abandon();
    return this.crash;
  }
}
