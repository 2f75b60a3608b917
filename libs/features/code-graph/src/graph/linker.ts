import { messageOf } from '#contracts';
import { type FileLinks, type Files, linkFile, type SourceFile, type Use } from '#platform/languages';
import { logger } from '#platform/telemetry';
import { hashOf } from '#platform/text-search';
import type { GraphFile } from './graph-file.js';
import { LinkedFile } from './linked-file.js';
import type { PathIndex } from './path-index.js';

/** The look-ups whose answer depends on this file. A collision only makes another file be linked again needlessly. */
export function lookUpsOf({ path, keys }: GraphFile): number[] {
  return [path, ...keys].map(hashOf);
}

/** Links files against one view, and notes what each result rests on. */
export class Linker implements Files {
  private asked = new Set<string>();
  private readonly remembered = new Map<string, { result: unknown; asked: string[] }>();
  private readonly provided = new Map<string, SourceFile[]>();

  constructor(
    readonly project: string,
    private readonly fileAt: (path: string) => GraphFile | undefined,
    private readonly providers: PathIndex,
  ) {}

  link(file: GraphFile): LinkedFile {
    this.asked = new Set();
    const [asked, uses] = [this.asked, file.parse.uses()];
    return new LinkedFile(file, this.resolve(file, uses), Uint32Array.from(asked, hashOf));
  }

  /** A file that defeats the linker must not cost a view its graph. */
  private resolve(file: GraphFile, uses: Use[]): FileLinks {
    try {
      return linkFile(file, uses, this);
    } catch (error) {
      logger.error(
        { project: this.project, path: file.path, error: messageOf(error) },
        'a file could not be linked; its uses are listed as unresolved',
      );
      return { links: [], unresolved: uses };
    }
  }

  at(path: string): SourceFile | undefined {
    this.asked.add(path);
    return this.fileAt(path);
  }

  providing(key: string): readonly SourceFile[] {
    this.asked.add(key);
    const files =
      this.provided.get(key) ?? this.providers.get(key).flatMap((path) => this.fileAt(path) ?? []);
    this.provided.set(key, files);
    return files;
  }

  remember<Result>(key: string, lookUp: () => Result): Result {
    let known = this.remembered.get(key);
    if (!known) {
      const outer = this.asked;
      this.asked = new Set();
      try {
        known = { result: lookUp(), asked: [...this.asked] };
      } finally {
        for (const asked of this.asked) outer.add(asked);
        this.asked = outer;
      }
      this.remembered.set(key, known);
    }
    for (const asked of known.asked) this.asked.add(asked);
    return known.result as Result;
  }
}
