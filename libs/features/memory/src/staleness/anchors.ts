import { type Anchor, LIMITS } from '#contracts';

/** One ref of an entry, with all the code that has been accepted for it. */
export interface Citation {
  ref: string;
  project: string;
  anchors: Anchor[];
}

export interface Place {
  path: string;
  symbol?: string;
}

export function projectOf(ref: string): string {
  return ref.slice(0, ref.indexOf(':'));
}

export function citationsOf(refs: string[], anchors: Anchor[] = []): Citation[] {
  return refs.map((ref) => ({
    ref,
    project: projectOf(ref),
    anchors: anchors.filter((anchor) => anchor.ref === ref),
  }));
}

/** The ways to read a ref, since a path may hold a `#` too. The likeliest is last. */
export function readingsOf(ref: string): Place[] {
  const target = ref.slice(ref.indexOf(':') + 1);
  const splits = [...target.matchAll(/#/g)].slice(0, 3).map(({ index }) => ({
    path: target.slice(0, index),
    symbol: target
      .slice(index + 1)
      .replaceAll('::', '.')
      .replace(/\(\)$/, ''),
  }));
  return [{ path: target }, ...splits.reverse()];
}

/** Where a ref may stand in a view, best first: where it says, and then where it has been followed to. */
export function placesOf({ ref, anchors }: Citation): Place[] {
  const readings = readingsOf(ref);
  const isHome = (place: Place): boolean => readings.some(({ path }) => path === place.path);
  const newestFirst = anchors.toReversed();
  return [...newestFirst.filter(isHome), ...readings, ...newestFirst.filter((anchor) => !isHome(anchor))];
}

function isSameCode(a: Anchor, b: Anchor): boolean {
  return a.path === b.path && (a.print === undefined ? a.hash === b.hash : a.print === b.print);
}

/** Over the limit, the view with most anchors loses its oldest, so that a busy branch does not crowd out a quiet one. */
function withinLimit(anchors: Anchor[]): Anchor[] {
  if (anchors.length <= LIMITS.anchors) return anchors;
  const counts = anchors.map(({ view }) => anchors.filter((other) => other.view === view).length);
  return withinLimit(anchors.toSpliced(counts.indexOf(Math.max(...counts)), 1));
}

/** The anchors of some refs once more code is accepted. Nothing is taken back, or another branch would be flagged. */
export function accepting(
  refs: string[],
  accepted: Anchor[] = [],
  more: Anchor[] = [],
): Anchor[] | undefined {
  const anchors = citationsOf(refs, [...accepted, ...more]).flatMap(({ anchors: all }) =>
    withinLimit(all.filter((anchor, i) => all.findIndex((other) => isSameCode(anchor, other)) === i)),
  );
  return anchors.length > 0 ? anchors : undefined;
}

/** What a view's code is best compared with: the last that was accepted there, else on its branch, else anywhere. */
export function lastRight({ anchors }: Citation, view: string): Anchor | undefined {
  const branchOf = (name: string): string => name.replace(/@[^@]*$/, '');
  return (
    anchors.findLast((anchor) => anchor.view === view) ??
    anchors.findLast((anchor) => branchOf(anchor.view) === branchOf(view)) ??
    anchors.at(-1)
  );
}
