import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';

// Taken now, because `preload.ts` replaces it.
const { writeSync } = fs;

/** With `little`, the disk says that it is nearly full. With `none` it says nothing, as under a quota, and every write fails. */
export type Space = 'plenty' | 'little' | 'none';

export interface Entry {
  name: string;
  inode: string;
  isFolder: boolean;
}

/** Bytes of a file that were written since its last flush. */
export interface Range {
  position: number;
  length: number;
}

export function inodeOf(pathOrDescriptor: string | number): string {
  const options = { bigint: true } as const;
  const stats =
    typeof pathOrDescriptor === 'number'
      ? fs.fstatSync(pathOrDescriptor, options)
      : fs.lstatSync(pathOrDescriptor, options);
  return String(stats.ino);
}

/**
 * What a disk holds for certain, as POSIX has it: each file's contents as of its last flush, and each folder's names as
 * of its own. It is kept beside the folder that it stands for, so that it outlives the process.
 */
export class Platter {
  private readonly store: string;

  constructor(readonly root: string) {
    this.store = `${root}.platter`;
  }

  /** Where a file's flushed contents are kept. */
  contentsOf(inode: string): string {
    return join(this.store, `${inode}.contents`);
  }

  /** A hard link to the file itself. It has what was not flushed too, and keeps the inode from being used again. */
  linkTo(inode: string): string {
    return join(this.store, `${inode}.link`);
  }

  namesIn(inode: string): Entry[] {
    const path = join(this.store, `${inode}.names`);
    return fs.existsSync(path) ? (JSON.parse(fs.readFileSync(path, 'utf8')) as Entry[]) : [];
  }

  get space(): Space {
    const path = join(this.store, 'space');
    return fs.existsSync(path) ? (fs.readFileSync(path, 'utf8') as Space) : 'plenty';
  }

  set space(space: Space) {
    this.replace(join(this.store, 'space'), space);
  }

  /** Forgets all that was flushed. */
  clear(): void {
    this.remove();
    fs.mkdirSync(this.store);
  }

  remove(): void {
    fs.rmSync(this.store, { recursive: true, force: true });
  }

  flushAll(folder = this.root): void {
    for (const { name, isFolder } of this.flushFolder(folder)) {
      if (isFolder) this.flushAll(join(folder, name));
      else this.flushFile(join(folder, name));
    }
  }

  flushFolder(folder: string): Entry[] {
    const entries = fs.readdirSync(folder, { withFileTypes: true }).flatMap((found): Entry[] => {
      const path = join(folder, found.name);
      const isFolder = found.isDirectory();
      try {
        return [{ name: found.name, inode: isFolder ? inodeOf(path) : this.link(path), isFolder }];
      } catch (error) {
        // Another thread has just renamed or removed it.
        if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
        throw error;
      }
    });
    this.replace(join(this.store, `${inodeOf(folder)}.names`), JSON.stringify(entries));
    return entries;
  }

  /** With `ranges`, only those are copied. */
  flushFile(path: string, ranges?: Range[]): void {
    const contents = this.contentsOf(this.link(path));
    if (!ranges) {
      fs.copyFileSync(path, `${contents}.draft`);
      fs.renameSync(`${contents}.draft`, contents);
      return;
    }
    const from = fs.openSync(path, 'r');
    const to = fs.openSync(contents, 'r+');
    for (const { position, length } of ranges) {
      const bytes = Buffer.alloc(length);
      writeSync(to, bytes, 0, fs.readSync(from, bytes, 0, length, position), position);
    }
    fs.closeSync(from);
    fs.closeSync(to);
  }

  private link(path: string): string {
    const inode = inodeOf(path);
    if (!fs.existsSync(this.linkTo(inode))) fs.linkSync(path, this.linkTo(inode));
    return inode;
  }

  /** All at once, since the process may be killed at any moment. */
  private replace(path: string, text: string): void {
    const draft = join(dirname(path), `draft-${process.pid}-${threadId}`);
    const descriptor = fs.openSync(draft, 'w');
    writeSync(descriptor, text);
    fs.closeSync(descriptor);
    fs.renameSync(draft, path);
  }
}
