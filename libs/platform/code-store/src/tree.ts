import { type ListedFile, listingLine } from '#contracts';
import { contentHash } from '#platform/checkout';
import { hashOf } from '#platform/text-search';

/** Part of the stored format, as is `hashOf`. */
const BUCKETS = 64;

export interface Bucket {
  hash: string;
  files: ReadonlyMap<string, ListedFile>;
}

export interface Difference {
  path: string;
  before?: ListedFile;
  after?: ListedFile;
}

export function bucketText(files: Bucket['files']): string {
  return [...files.values()]
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map(listingLine)
    .join('\n');
}

function bucketOf(files: Bucket['files']): Bucket {
  return { hash: contentHash(bucketText(files)), files };
}

/**
 * A view's map from path to content, which never changes. Paths are spread over buckets that are named by their
 * hashes, so that trees share what they have in common, in the store and in memory, and differ cheaply.
 */
export class Tree {
  static readonly EMPTY = new Tree(new Array<Bucket>(BUCKETS).fill(bucketOf(new Map())));
  readonly hash: string;

  constructor(readonly buckets: readonly Bucket[]) {
    this.hash = contentHash(this.text);
  }

  get text(): string {
    return this.buckets.map(({ hash }) => hash).join('\n');
  }

  get size(): number {
    return this.buckets.reduce((sum, { files }) => sum + files.size, 0);
  }

  get(path: string): ListedFile | undefined {
    return this.buckets[hashOf(path) % BUCKETS]?.files.get(path);
  }

  files(): ListedFile[] {
    return this.buckets.flatMap(({ files }) => [...files.values()]);
  }

  with(put: readonly ListedFile[], removed: readonly string[] = []): Tree {
    const edited = new Map<number, Map<string, ListedFile>>();
    const filesAround = (path: string): Map<string, ListedFile> => {
      const index = hashOf(path) % BUCKETS;
      const files = edited.get(index) ?? new Map(this.buckets[index]?.files);
      edited.set(index, files);
      return files;
    };
    for (const path of removed) filesAround(path).delete(path);
    for (const file of put) filesAround(file.path).set(file.path, file);
    return new Tree(
      this.buckets.map((bucket, index) =>
        edited.has(index) ? bucketOf(edited.get(index) ?? bucket.files) : bucket,
      ),
    );
  }

  /** The paths whose content is not as in an earlier tree, in order. */
  since(earlier: Tree): Difference[] {
    return this.buckets
      .flatMap(({ hash, files }, index) => {
        const old = earlier.buckets[index];
        if (!old || old.hash === hash) return [];
        return [...new Set([...old.files.keys(), ...files.keys()])]
          .map((path) => ({ path, before: old.files.get(path), after: files.get(path) }))
          .filter(({ before, after }) => before?.hash !== after?.hash);
      })
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** A cheap guess at how unlike two trees are. */
  distanceTo(other: Tree): number {
    return this.buckets.filter(({ hash }, index) => other.buckets[index]?.hash !== hash).length;
  }
}
