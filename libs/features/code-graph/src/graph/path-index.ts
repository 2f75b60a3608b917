/** From a key to paths, in order. It never changes, so that views can share it, or most of it. */
export class PathIndex {
  static readonly EMPTY = new PathIndex(new Map());

  private constructor(private readonly paths: ReadonlyMap<string, readonly string[]>) {}

  get(key: string): readonly string[] {
    return this.paths.get(key) ?? [];
  }

  /** With each of these paths moved from the keys that it had to those that it has. */
  with(moves: { path: string; from: readonly string[]; to: readonly string[] }[]): PathIndex {
    const edited = new Map<string, Set<string>>();
    const under = (key: string): Set<string> => {
      const paths = edited.get(key) ?? new Set(this.get(key));
      edited.set(key, paths);
      return paths;
    };
    for (const { path, from, to } of moves) {
      const [had, has] = [new Set(from), new Set(to)];
      for (const key of had) if (!has.has(key)) under(key).delete(path);
      for (const key of has) if (!had.has(key)) under(key).add(path);
    }
    if (edited.size === 0) return this;
    const all = new Map(this.paths);
    for (const [key, paths] of edited) {
      if (paths.size > 0) all.set(key, [...paths].sort());
      else all.delete(key);
    }
    return new PathIndex(all);
  }
}
