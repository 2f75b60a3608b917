import type { drift, ListedFile, ResultOf } from '#contracts';
import type { Difference } from '#platform/code-store';
import { append, type Definition, nodeId } from '#platform/languages';
import { forEachPaced, mapPaced } from '#platform/pacing';

type Drift = ResultOf<typeof drift>;

export type FileChange = Drift['changed_files'][number];

/** A content that left one path and came to another was renamed. */
export async function fileChanges(differences: Difference[]): Promise<FileChange[]> {
  const gone = new Map<string, ListedFile[]>();
  await forEachPaced(differences, ({ before, after }) => {
    if (before && !after) append(gone, before.hash, before);
  });
  const changes = await mapPaced(differences, ({ path, before, after }): FileChange => {
    const from = after && !before ? gone.get(after.hash)?.pop()?.path : undefined;
    return from
      ? { path, change: 'renamed', from }
      : { path, change: before && after ? 'modified' : after ? 'added' : 'removed' };
  });
  const moved = new Set(changes.map(({ from }) => from));
  return changes.filter(({ path }) => !moved.has(path));
}

export function symbolChanges(
  path: string,
  before: Definition[],
  after: Definition[],
): Drift['changed_symbols'] {
  const fingerprintsOf = (definitions: Definition[]): Map<string, string> =>
    new Map(definitions.map((definition) => [nodeId(path, definition), definition.fingerprint]));
  const [was, is] = [fingerprintsOf(before), fingerprintsOf(after)];
  return [...new Set([...is.keys(), ...was.keys()])]
    .filter((id) => was.get(id) !== is.get(id))
    .map((node_id) => ({
      node_id,
      change: !was.has(node_id) ? 'added' : is.has(node_id) ? 'modified' : 'removed',
    }));
}
