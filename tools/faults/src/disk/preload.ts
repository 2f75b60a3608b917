// Loaded into each of solo's threads before its own code. It records each flush on a platter, and can make the disk seem full.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { inodeOf, Platter, type Range } from './platter.js';

const LITTLE_BYTES = 15 * 1024 * 1024;

const platter = new Platter(process.env.MIND_HOME ?? '');
const real = { ...fs };
/** Of the open files in the home. */
const paths = new Map<number, string>();
/** By inode, for the files of the write-ahead log, which are too large to copy whole at every commit. */
const unflushed = new Map<string, Range[]>();

function opened(descriptor: number, path: fs.PathLike): number {
  const text = String(path);
  if (text === platter.root || text.startsWith(`${platter.root}/`)) paths.set(descriptor, text);
  else paths.delete(descriptor);
  return descriptor;
}

/** In place of the real flush, which no simulated power cut needs. */
function flush(descriptor: number): void {
  const path = paths.get(descriptor);
  if (path === undefined) return;
  if (fs.fstatSync(descriptor).isDirectory()) return void platter.flushFolder(path);
  const inode = inodeOf(descriptor);
  // Postgres flushes a file after renaming it, through a descriptor that it opened before.
  const isMoved = !fs.existsSync(path) || inodeOf(path) !== inode;
  platter.flushFile(isMoved ? platter.linkTo(inode) : path, unflushed.get(inode));
  if (path.includes('/pg_wal/')) unflushed.set(inode, []);
}

function noRoomFor(descriptor: number): Error | undefined {
  if (!paths.has(descriptor) || platter.space !== 'none') return undefined;
  return Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
}

type Done = (error: Error | null, result?: number) => void;
type AnyCall = (...args: unknown[]) => unknown;

Object.assign(fs, {
  openSync: (path: fs.PathLike, ...rest: [fs.OpenMode]) => opened(real.openSync(path, ...rest), path),
  open(path: fs.PathLike, ...rest: unknown[]) {
    const done = rest.pop() as Done;
    (real.open as AnyCall)(path, ...rest, (error: Error | null, descriptor: number) =>
      error ? done(error) : done(null, opened(descriptor, path)),
    );
  },
  closeSync(descriptor: number) {
    paths.delete(descriptor);
    real.closeSync(descriptor);
  },
  close(descriptor: number, done: Done) {
    paths.delete(descriptor);
    real.close(descriptor, done);
  },
  fsyncSync: flush,
  fsync(descriptor: number, done: Done) {
    flush(descriptor);
    process.nextTick(done, null);
  },
  writeSync(descriptor: number, ...rest: unknown[]) {
    const [, , length, position] = rest;
    const isPlaced = typeof length === 'number' && typeof position === 'number';
    const refusal = noRoomFor(descriptor);
    if (refusal) throw refusal;
    if (isPlaced && paths.has(descriptor)) unflushed.get(inodeOf(descriptor))?.push({ position, length });
    return (real.writeSync as AnyCall)(descriptor, ...rest);
  },
  write(descriptor: number, ...rest: unknown[]) {
    const refusal = noRoomFor(descriptor);
    if (refusal) process.nextTick(rest.at(-1) as Done, refusal);
    else (real.write as AnyCall)(descriptor, ...rest);
  },
  statfsSync(path: fs.PathLike) {
    const stats = real.statfsSync(path);
    return platter.space === 'little' ? { ...stats, bavail: LITTLE_BYTES / stats.bsize } : stats;
  },
});
syncBuiltinESMExports();
