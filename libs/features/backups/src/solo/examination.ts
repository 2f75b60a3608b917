import type { Database } from '#platform/database';
import { endsOfLogs, sizesOfLogs } from '#platform/event-log';
import { ASIDE, BackupFolder, folderNameOf, folderNamesIn, markAt } from './backup-folder.js';
import type { Ends } from './seal.js';

export interface Examination {
  /** What is wrong with the database, if anything is. */
  damage?: string;
  /** Where its logs end, as far as it still tells. */
  ends: Ends;
  /** No write can have been acknowledged beyond those ends. */
  knowsEnds: boolean;
  /** Backups of another history than the database's. Neither can stand in for the other. */
  strangers: BackupFolder[];
  /** It is whole, and holds nothing. */
  isEmpty: boolean;
}

export async function backupFoldersIn(home: string): Promise<Map<string, BackupFolder>> {
  const folders = new Map<string, BackupFolder>();
  for (const name of await folderNamesIn(home))
    if (!name.includes(ASIDE)) folders.set(name, await BackupFolder.open(home, name));
  return folders;
}

export function unreadable(cause: string): Examination {
  return { damage: cause, ends: new Map(), knowsEnds: false, strangers: [], isEmpty: false };
}

/** Compares the database's logs with their own heads, and with the backups. Its pages have been checked already. */
export async function examine(database: Database, home: string, sealed?: Ends): Promise<Examination> {
  const { damaged } = database;
  const findings = damaged.length > 0 ? [`pages of ${damaged.join(', ')} are damaged`] : [];
  const [hasLog] = await database.query("SELECT WHERE to_regclass('events') IS NOT NULL");
  const heads = hasLog && !damaged.includes('log_heads') ? await endsOfLogs(database) : undefined;
  const sizes = hasLog && !damaged.includes('events') ? await sizesOfLogs(database) : undefined;

  const ends: Ends = new Map(heads);
  for (const [workspace, { last }] of sizes ?? [])
    ends.set(workspace, Math.max(last, ends.get(workspace) ?? 0));
  for (const [workspace, end] of heads && sizes ? ends : []) {
    const count = sizes?.get(workspace)?.count ?? 0;
    if (count !== end) findings.push(`the log of ${workspace} has ${count} of its ${end} events`);
    else if (heads?.get(workspace) !== end) findings.push(`the head of the log of ${workspace} is wrong`);
  }

  const workspaces = new Map([...ends.keys()].map((workspace) => [folderNameOf(workspace), workspace]));
  const sealedNames = [...(sealed?.keys() ?? [])].map(folderNameOf);
  const strangers: BackupFolder[] = [];
  let knowsEnds = heads !== undefined || sizes !== undefined;
  for (const [name, folder] of await backupFoldersIn(home)) {
    const workspace = workspaces.get(name) ?? '';
    const end = ends.get(workspace) ?? 0;
    const isUnknown = damaged.length === 0 && end === 0 && !sealedNames.includes(name) && folder.upTo > 0;
    const common = Math.min(end, folder.upTo);
    if (isUnknown || (await differ(database, workspace, folder, common))) strangers.push(folder);
    else if (folder.upTo > end) {
      findings.push(`it lacks events that ${folder.path} has`);
      knowsEnds = false;
    }
  }
  const isEmpty = damaged.length === 0 && ends.size === 0;
  return { damage: findings.join('; ') || undefined, ends, knowsEnds, strangers, isEmpty };
}

/** Only two events that can both be read can be seen to differ. */
async function differ(
  database: Database,
  workspace: string,
  folder: BackupFolder,
  position: number,
): Promise<boolean> {
  if (position === 0) return false;
  const ours = await markAt(database, workspace, position).catch((error: unknown) => {
    if (database.damaged.length === 0) throw error;
  });
  const theirs = ours && (await folder.markAt(position));
  return theirs !== undefined && theirs !== ours;
}
