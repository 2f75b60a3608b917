import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { Child, freePort } from './child.js';
import { IS_ROOT, natsProgram, postgresProgram, type Program, redisProgram } from './programs.js';

const NOBODY = 65_534;

/** A real server on a free loopback port. Its data is thrown away when it stops. */
export interface RunningServer {
  url: string;
  stop(): Promise<void>;
}

export function scratchFolder(purpose: string): string {
  return mkdtempSync(join(tmpdir(), `fleetmind-${purpose}-`));
}

function running(url: string, child: Child, folder: string): RunningServer {
  return {
    url,
    stop: async () => {
      await child.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** In a container a server listens on every address, and only the published port keeps it to loopback. */
function launcher(
  program: Program,
  port: number,
  dockerFlags: string[] = [],
): { command: string[]; host: string; env?: NodeJS.ProcessEnv } {
  if ('path' in program) return { command: [program.path], host: '127.0.0.1', env: program.env };
  return {
    command: ['docker', 'run', '--rm', '-p', `127.0.0.1:${port}:${port}`, ...dockerFlags, program.image],
    host: '0.0.0.0',
  };
}

export async function queryOnce<Row extends object>(
  url: string,
  sql: string,
  parameters?: unknown[],
): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(sql, parameters)).rows;
  } finally {
    await client.end();
  }
}

export async function startPostgres(): Promise<RunningServer> {
  const [program, port, folder] = [postgresProgram(), await freePort(), scratchFolder('postgres')];
  const password = randomBytes(16).toString('hex');
  const { command, host } = launcher(program, port, ['-e', `POSTGRES_PASSWORD=${password}`]);
  const user = IS_ROOT && 'path' in program ? { uid: NOBODY, gid: NOBODY } : {};
  if ('path' in program) {
    const passwordFile = join(folder, 'password');
    writeFileSync(passwordFile, password);
    if (IS_ROOT) chownSync(folder, NOBODY, NOBODY);
    const flags = [
      '-U',
      'postgres',
      '-A',
      'scram-sha-256',
      `--pwfile=${passwordFile}`,
      '-E',
      'UTF8',
      '--locale=C',
      '--no-sync',
    ];
    execFileSync(join(dirname(program.path), 'initdb'), ['-D', 'data', ...flags], { cwd: folder, ...user });
    command.push('-D', 'data', '-c', 'unix_socket_directories=');
  }
  command.push('-c', `port=${port}`, '-c', `listen_addresses=${host}`, '-c', 'max_connections=200');
  const url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
  // On SIGTERM, Postgres would wait for its clients to leave.
  const child = new Child(command, { cwd: folder, stopSignal: 'SIGINT', ...user });
  await child.until(() =>
    queryOnce(url, 'SELECT 1').then(
      () => true,
      () => false,
    ),
  );
  return running(url, child, folder);
}

/** The URL of a new, empty database on that server. */
export async function createDatabase(serverUrl: string): Promise<string> {
  const name = `mind_${randomBytes(6).toString('hex')}`;
  await queryOnce(serverUrl, `CREATE DATABASE ${name}`);
  return new URL(`/${name}`, serverUrl).href;
}

/** `settings` is in the syntax of NATS's configuration file. */
export async function startNats(options: { settings?: string; port?: number } = {}): Promise<RunningServer> {
  const [program, port, folder] = [natsProgram(), options.port ?? (await freePort()), scratchFolder('nats')];
  const { command, host, env } = launcher(program, port, ['-v', `${folder}:${folder}:ro`]);
  const file = join(folder, 'nats.conf');
  writeFileSync(file, `listen: "${host}:${port}"\n${options.settings ?? ''}\n`);
  const child = new Child([...command, '-c', file], { env });
  await child.until(() => child.output.includes('Server is ready'));
  return running(`nats://127.0.0.1:${port}`, child, folder);
}

export async function startRedis(): Promise<RunningServer> {
  const [program, port, folder] = [redisProgram(), await freePort(), scratchFolder('redis')];
  const { command, host, env } = launcher(program, port);
  const flags = ['--port', String(port), '--bind', host, '--save', '', '--maxmemory-policy', 'noeviction'];
  const child = new Child([...command, ...flags], { cwd: folder, env });
  await child.until(() => child.output.includes('Ready to accept connections'));
  return running(`redis://127.0.0.1:${port}`, child, folder);
}
