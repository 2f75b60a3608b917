import { cached } from '#platform/languages';
import { forEachPaced } from '#platform/pacing';

/** From the keys that a path had to those that it has. */
export interface Move {
  path: string;
  from: readonly string[];
  to: readonly string[];
}

/** From a key to paths, in order. It never changes, so that views can share it, or most of it. */
export class PathIndex {
  static readonly EMPTY = new PathIndex(new Map());

  private constructor(private readonly paths: ReadonlyMap<string, readonly string[]>) {}

  get(key: string): readonly string[] {
    return this.paths.get(key) ?? [];
  }

  async with(moves: Move[]): Promise<PathIndex> {
    const edited = new Map<string, Set<string>>();
    const under = (key: string): Set<string> => cached(edited, key, () => new Set(this.get(key)));
    await forEachPaced(moves, ({ path, from, to }) => {
      const had = new Set(from);
      const has = new Set(to);
      for (const key of had) if (!has.has(key)) under(key).delete(path);
      for (const key of has) if (!had.has(key)) under(key).add(path);
    });
    if (edited.size === 0) return this;
    const all = new Map(this.paths);
    await forEachPaced(edited, ([key, paths]) => {
      if (paths.size > 0) all.set(key, [...paths].sort());
      else all.delete(key);
    });
    return new PathIndex(all);
  }
}
