import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Steps } from '#platform/pacing';

const ITEMS_PER_PIECE = 2_000;
const NEWLINE = 10;

/** Compressed lines of JSON. The first is the object, with its long lists cut short. Each other line continues a list. */
export function deflateInPieces(value: object): Buffer {
  const first: Record<string, unknown> = { ...value };
  const rest: [key: string, items: unknown[]][] = [];
  for (const [key, list] of Object.entries(first)) {
    if (!Array.isArray(list)) continue;
    first[key] = list.slice(0, ITEMS_PER_PIECE);
    for (let at = ITEMS_PER_PIECE; at < list.length; at += ITEMS_PER_PIECE)
      rest.push([key, list.slice(at, at + ITEMS_PER_PIECE)]);
  }
  return deflateRawSync([first, ...rest].map((piece) => `${JSON.stringify(piece)}\n`).join(''), { level: 1 });
}

export function* inflateInPieces<Value>(bytes: Uint8Array): Steps<Value> {
  const text = inflateRawSync(bytes);
  let end = text.indexOf(NEWLINE);
  const value = JSON.parse(text.toString('utf8', 0, end)) as Record<string, unknown[]>;
  for (let start = end + 1; start < text.length; start = end + 1) {
    yield;
    end = text.indexOf(NEWLINE, start);
    const [key, items] = JSON.parse(text.toString('utf8', start, end)) as [string, unknown[]];
    value[key]?.push(...items);
  }
  return value as Value;
}

/** Like `map`, with a pause after each piece. */
export function* mapInPieces<Item, Result>(
  items: readonly Item[],
  work: (item: Item, index: number) => Result,
): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(work(item, results.length));
    if (results.length % ITEMS_PER_PIECE === 0) yield;
  }
  return results;
}
