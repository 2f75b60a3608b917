// Hooks load this folder, so it imports nothing but Node's own modules.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The work that is done under a mutex takes milliseconds. One this old was left by a process that died. */
const ABANDONED_MS = 5_000;
const RETRY_MS = 5;

export function textIn(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** A file that is missing or damaged counts as none. */
export function jsonIn<Value>(path: string): Value | undefined {
  try {
    return (JSON.parse(readFileSync(path, 'utf8')) as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function jsonFilesIn(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => name.endsWith('.json'));
    return names.map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** A reader sees the old content or the new, and never a part. */
export function writeJson(path: string, value: object): void {
  const draft = `${path}.${process.pid}.new`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, JSON.stringify(value), { flush: true });
  renameSync(draft, path);
}

/** A folder of Fleetmind's home that only this user reads. */
export function privateFolder(home: string, name: string): string {
  const folder = join(home, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

function tryToMake(folder: string): boolean {
  try {
    mkdirSync(folder);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

/** Runs `work` while no other process runs any for the same folder. */
export function exclusively<Result>(folder: string, work: () => Result): Result {
  const mutex = join(folder, '.mutex');
  while (!tryToMake(mutex)) {
    const madeAt = statSync(mutex, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - madeAt) > ABANDONED_MS) rmSync(mutex, { recursive: true, force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
  try {
    return work();
  } finally {
    rmSync(mutex, { recursive: true, force: true });
  }
}
