import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Random } from '../random.js';
import { inodeOf, type Platter } from './platter.js';

/** Half of a page of Postgres's, so that pages tear. */
const SECTOR_BYTES = 4_096;

/** The setting that makes solo keep a platter for its home. */
export const ON_A_PLATTER = `--import=${new URL('./preload.js', import.meta.url.replace(/(?<!\/dist)\/tools\/faults\//, '/dist/tools/faults/')).href}`;

function survivingContents(platter: Platter, inode: string, survives: () => boolean): Buffer {
  const path = platter.contentsOf(inode);
  const flushed = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const written = readFileSync(platter.linkTo(inode));
  if (written.equals(flushed)) return flushed;
  const result = Buffer.alloc(survives() ? written.length : flushed.length);
  flushed.copy(result);
  for (let start = 0; start < Math.min(written.length, result.length); start += SECTOR_BYTES) {
    const sector = written.subarray(start, start + SECTOR_BYTES);
    if (!sector.equals(result.subarray(start, start + SECTOR_BYTES)) && survives())
      sector.copy(result, start);
  }
  return result;
}

function restoreFolder(platter: Platter, inode: string, target: string, survives: () => boolean): void {
  mkdirSync(target, { mode: 0o700 });
  for (const entry of platter.namesIn(inode)) {
    const path = join(target, entry.name);
    if (entry.isFolder) restoreFolder(platter, entry.inode, path, survives);
    else writeFileSync(path, survivingContents(platter, entry.inode, survives), { mode: 0o600 });
  }
}

/**
 * For a home whose process has been killed: drops what was not flushed. A real disk has written some of that by chance,
 * so each such sector survives with the probability `luck`.
 */
export function cutPower(platter: Platter, random: Random, luck: number): void {
  const draft = `${platter.root}.after`;
  restoreFolder(platter, inodeOf(platter.root), draft, () => random.chance(luck));
  rmSync(platter.root, { recursive: true });
  renameSync(draft, platter.root);
  platter.clear();
  platter.flushAll();
}
