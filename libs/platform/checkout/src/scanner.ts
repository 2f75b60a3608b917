import { isUtf8 } from 'node:buffer';
import { closeSync, lstatSync, openSync, readSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type FileWarning, LIMITS, MindError, type SkippedFile, viewPath } from '#contracts';
import type { Checkout } from './checkout.js';
import {
  blanked,
  blankedWarning,
  blobId,
  contentHash,
  normalised,
  secretByName,
  tooLarge,
  unstorable,
} from './content.js';
import { isNoText, type LeftOut, SAMPLE_BYTES, SEARCHED_BYTES, standInPath, withNames } from './left-out.js';

const SLICE_MS = 10;
/** File times are coarse, so a file this fresh could change again and keep its stamp. */
const SETTLED_MS = 2_000;

export interface ScannedFile {
  /** As the view holds it. */
  path: string;
  /** As the disk spells it. */
  onDisk: string;
  /** Of its text with any secret blanked. */
  hash: string;
  /** What git would call its text. It covers any secret, so it never leaves this process. */
  blob: string;
  warnings: FileWarning[];
}

export interface Scan {
  files: ScannedFile[];
  skipped: LeftOut[];
}

type Finding = ScannedFile | LeftOut;

/** Hashes a checkout's files. One whose size and times are as at the last scan is not read again. */
export class Scanner {
  private known = new Map<string, { stamp: string; finding: Finding }>();

  constructor(private readonly checkout: Checkout) {}

  async scan(): Promise<Scan> {
    const paths = await this.checkout.paths();
    if (paths.length > LIMITS.viewFiles) {
      throw new MindError(
        'too_large',
        `The folder has ${paths.length} files, over the limit of ${LIMITS.viewFiles}.`,
        {
          hint: 'Ingest a subfolder, or add to .gitignore.',
        },
      );
    }
    const scan: Scan = { files: [], skipped: [] };
    const earlier = this.known;
    const folders = new Map<string, boolean>();
    const absent: string[] = [];
    this.known = new Map();
    const taken = new Set<string>();
    let sliceEnd = performance.now() + SLICE_MS;
    for (const listed of paths) {
      const finding = await this.inspect(listed, earlier, folders);
      if (!finding) absent.push(listed);
      else if ('reason' in finding) scan.skipped.push(finding);
      else if (taken.has(finding.path))
        scan.skipped.push(unreadable(finding.path, 'a second file has this name, in another Unicode form'));
      else {
        taken.add(finding.path);
        scan.files.push(finding);
      }
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    const offDisk = absent.length > 0 ? await this.checkout.offDisk() : undefined;
    for (const listed of absent)
      if (offDisk?.has(listed))
        scan.skipped.push(unreadable(viewPath(listed) ?? listed, 'the sparse checkout leaves it out'));
    return scan;
  }

  /** The file's text as it is now, or undefined if that is no longer what the scan found. */
  async read({ onDisk, hash }: ScannedFile): Promise<string | undefined> {
    try {
      const { text } = await blanked(normalised(readFileSync(onDisk, 'utf8')));
      return contentHash(text) === hash ? text : undefined;
    } catch {
      return undefined;
    }
  }

  /** Undefined for a file that git tracks and that has been deleted. */
  private async inspect(
    listed: string,
    earlier: Scanner['known'],
    folders: Map<string, boolean>,
  ): Promise<Finding | undefined> {
    const path = viewPath(listed);
    const onDisk = join(this.checkout.root, listed);
    if (!path || /[\\\uFFFD]/.test(listed))
      return unreadable(standInPath(listed), 'its name is not portable UTF-8');
    try {
      const stats = lstatSync(onDisk);
      // A tracked file stays listed when its folder is replaced by a link.
      const folder = dirname(onDisk);
      if (!folders.has(folder))
        folders.set(folder, realpathSync.native(folder).normalize() === folder.normalize());
      if (stats.isSymbolicLink() || !folders.get(folder)) return { path, reason: 'link', names: 'none' };

      const stamp = [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino].join();
      const known = earlier.get(listed);
      const finding = known?.stamp === stamp ? known.finding : await examine(path, onDisk, stats);
      if (Date.now() - stats.ctimeMs > SETTLED_MS) this.known.set(listed, { stamp, finding });
      return finding;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      return code === 'ENOENT' || code === 'ENOTDIR' ? undefined : unreadable(path, code);
    }
  }
}

function unreadable(path: string, detail: string | undefined): LeftOut {
  return { path, reason: 'unreadable', detail, names: 'any' };
}

function startOf(onDisk: string): string {
  const file = openSync(onDisk, 'r');
  try {
    const bytes = Buffer.alloc(SAMPLE_BYTES);
    return bytes.toString('utf8', 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

async function examineLarge(skipped: SkippedFile, onDisk: string, bytes: number): Promise<LeftOut> {
  if (isNoText(startOf(onDisk))) return { ...skipped, names: 'none' };
  if (bytes > SEARCHED_BYTES) return { ...skipped, names: 'any' };
  return withNames(skipped, readFileSync(onDisk, 'utf8'));
}

async function examine(path: string, onDisk: string, stats: Stats): Promise<Finding> {
  if (stats.isDirectory())
    return { path, reason: 'submodule', detail: 'a repository of its own', names: 'none' };
  if (!stats.isFile()) return { ...unreadable(path, 'not a regular file'), names: 'none' };
  const credentials = secretByName(path);
  if (credentials) return { ...credentials, names: 'none' };
  const large = tooLarge(path, stats.size);
  if (large) return examineLarge(large, onDisk, stats.size);

  const bytes = readFileSync(onDisk);
  const original = normalised(bytes.toString());
  const refusal = unstorable(path, original);
  if (refusal) return withNames(refusal, original);
  const { text, found } = await blanked(original);
  const warnings: FileWarning[] = [];
  if (found) warnings.push({ path, warning: blankedWarning(found) });
  if (!isUtf8(bytes)) warnings.push({ path, warning: 'it is not UTF-8, so some characters were replaced' });
  return { path, onDisk, hash: contentHash(text), blob: blobId(original), warnings };
}
