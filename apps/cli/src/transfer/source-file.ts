import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { type ImportedEntry, type ImportOutcome, messageOf, MindError } from '#contracts';
import { Checkout } from '#platform/checkout';

const NEVER_ENTERED = new Set(['.git', 'node_modules', '.venv']);

export type Tool = 'claude-memory' | 'codex-memory' | 'gemini-memory';

export interface SourceFile {
  /** Absolute. */
  path: string;
  /** The same in every clone and worktree of a repository. Outside one, the whole path. */
  key: string;
  /** Relative to its repository, or else to the folder above it. */
  shortPath: string;
  project?: string;
  /** It was named, and not found in a folder. */
  isNamed: boolean;
}

export interface Found {
  path: string;
  entry: ImportedEntry;
}

export type FileOutcome = Omit<ImportOutcome, 'key'> & { path: string };

/** Links to folders are not followed. What cannot be listed is returned like a file, and fails when it is read. */
export async function filesUnder(folder: string): Promise<string[]> {
  const files: string[] = [];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => void files.push(folder));
  for (const entry of entries?.sort((a, b) => (a.name < b.name ? -1 : 1)) ?? []) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) files.push(path);
    else if (!NEVER_ENTERED.has(entry.name)) files.push(...(await filesUnder(path)));
  }
  return files;
}

export async function sourceFilesAt(typed: string): Promise<{ root: string; files: SourceFile[] }> {
  const root = await realpath(typed).catch((error: unknown) => {
    throw new MindError('not_found', `${typed} cannot be read: ${messageOf(error)}.`);
  });
  const isNamed = !(await stat(root)).isDirectory();
  const checkout = await Checkout.at(root);
  const project = checkout.gitFolders && (await checkout.project());
  const files = (isNamed ? [root] : await filesUnder(root)).map((path) => {
    const shortPath = project
      ? relative(checkout.root, path).replaceAll(sep, '/')
      : `${folderNameOf(path)}/${basename(path)}`;
    return {
      path,
      key: (project ? `${project}:${shortPath}` : path).normalize(),
      shortPath,
      project,
      isNamed,
    };
  });
  return { root, files };
}

export function folderNameOf(path: string): string {
  return basename(dirname(path));
}
