import { spotOf } from '#platform/languages';

/** A node without its kind, so that a function that becomes a class is still in the same place. */
export function placeOf(id: string): string {
  const { path, name = '' } = spotOf(id);
  return `${path}\n${name}`;
}

/** Its file, and each symbol that holds it. */
export function placesAround(id: string): string[] {
  const { path, name } = spotOf(id);
  if (name === undefined) return [];
  const places = [`${path}\n`];
  for (let dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1))
    places.push(`${path}\n${name.slice(0, dot)}`);
  return places;
}

/** Those that hold none of the others. */
export function innermost(ids: string[]): string[] {
  const around = new Set(ids.flatMap(placesAround));
  return ids.filter((id) => !around.has(placeOf(id)));
}

/** Some nodes with all that they hold, now or later, in any view. */
export class Area {
  readonly paths: string[];
  private readonly places: Set<string>;

  constructor(readonly tops: readonly string[]) {
    this.paths = [...new Set(tops.map((id) => spotOf(id).path))];
    this.places = new Set(tops.map(placeOf));
  }

  has(id: string): boolean {
    return [placeOf(id), ...placesAround(id)].some((place) => this.places.has(place));
  }

  sharedWith(other: Area): string[] {
    return [
      ...new Set([...this.tops.filter((id) => other.has(id)), ...other.tops.filter((id) => this.has(id))]),
    ];
  }
}
