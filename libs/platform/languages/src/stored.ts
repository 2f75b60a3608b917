import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Expr } from './expr.js';
import { type Definition, type Outline, RELATIONS, type Shape, type Use } from './facts.js';

/** An expression whose operands are the numbers of earlier rows. */
export type Row = [op: string, label: string | number, ...operands: number[]];
export const UNKNOWN = -1;

export interface StoredShape {
  members: [string, number][];
  bases: number[];
  generics: string[];
}

export interface StoredOutline extends Pick<
  Outline,
  'notes' | 'doc' | 'lineCount' | 'fingerprint' | 'interfaceHash' | 'blindness'
> {
  definitions: (Pick<Definition, 'kind' | 'name' | 'parent'> & { value: number; shape?: StoredShape })[];
  details: Pick<Definition, 'spans' | 'signature' | 'doc' | 'fingerprint' | 'test'>[];
  exports: [string, number][];
  reexports: number[];
  extensions: (StoredShape & { name: string; type: number })[];
  rows: Row[];
}

export interface StoredBody {
  rows: Row[];
  uses: [source: number, relation: number, target: number, name: string, line: number][];
}

const HEADER_BYTES = 12;

function deflated(value: object): Buffer {
  return deflateRawSync(JSON.stringify(value), { level: 1 });
}

function inflated<Value>(bytes: Uint8Array): Value {
  return JSON.parse(inflateRawSync(bytes).toString()) as Value;
}

/** The lengths of the outline, the body and the mentions; those three; then the words. */
export function encodeParse(
  outline: StoredOutline,
  body: StoredBody,
  words: Uint32Array,
  mentions: Float64Array,
): Uint8Array {
  const parts = [deflated(outline), deflated(body), new Uint8Array(mentions.buffer)];
  const header = Buffer.alloc(HEADER_BYTES);
  parts.forEach(({ length }, i) => header.writeUInt32LE(length, 4 * i));
  return Buffer.concat([header, ...parts, new Uint8Array(words.buffer)]);
}

/** Turns rows into expressions in place, after those that are there already. */
function hydrate(rows: Row[], exprs: Expr[]): Expr[] {
  for (const row of rows) {
    const expr: unknown[] = row;
    for (let i = 2; i < row.length; i++) expr[i] = exprs[row[i] as number] ?? null;
    exprs.push(expr as Expr);
  }
  return exprs;
}

/** One content, as it was read in one language. It is shared by every view that holds that content. */
export class Parse {
  readonly outline: Outline;
  /** See `wordTable` in text-search. A part is a definition's index plus one, and 0 is the rest of the file. */
  readonly words: Uint32Array;
  /** Of a file whose outline has a `blindness`: the names that it may use. See `timesMentioned`. */
  readonly mentions: Float64Array;
  private readonly exprs: Expr[];
  /** Left packed: it is needed only while the file is linked. */
  private readonly body: Uint8Array;

  constructor(bytes: Buffer) {
    const bodyStart = HEADER_BYTES + bytes.readUInt32LE(0);
    const mentionsStart = bodyStart + bytes.readUInt32LE(4);
    const wordsStart = mentionsStart + bytes.readUInt32LE(8);
    this.body = new Uint8Array(bytes.subarray(bodyStart, mentionsStart));
    this.mentions = new Float64Array(new Uint8Array(bytes.subarray(mentionsStart, wordsStart)).buffer);
    this.words = new Uint32Array(new Uint8Array(bytes.subarray(wordsStart)).buffer);

    const { rows, details, ...stored } = inflated<StoredOutline>(bytes.subarray(HEADER_BYTES, bodyStart));
    const exprs = (this.exprs = hydrate(rows, []));
    const expr = (id: number): Expr => exprs[id] ?? null;
    const fields = (named: [string, number][]): Map<string, Expr> =>
      new Map(named.map(([name, id]) => [name, expr(id)]));
    const shapeOf = ({ members, bases, generics }: StoredShape): Shape => ({
      members: fields(members),
      bases: bases.map(expr),
      generics,
    });
    this.outline = {
      ...stored,
      definitions: stored.definitions.map(({ kind, name, parent, value, shape }, i) => {
        const { spans, signature, doc, fingerprint, test } = details[i] as StoredOutline['details'][number];
        return {
          kind,
          name,
          parent,
          spans,
          signature,
          doc,
          fingerprint,
          test,
          value: expr(value),
          shape: shape && shapeOf(shape),
        };
      }),
      exports: fields(stored.exports),
      reexports: stored.reexports.map(expr),
      extensions: stored.extensions.map((added) => ({
        ...shapeOf(added),
        name: added.name,
        type: expr(added.type),
      })),
    };
  }

  uses(): Use[] {
    const { rows, uses } = inflated<StoredBody>(this.body);
    const exprs = hydrate(rows, [...this.exprs]);
    return uses.map(([source, relation, target, name, line]) => ({
      source,
      relation: RELATIONS[relation] ?? 'references',
      target: exprs[target] ?? null,
      name,
      line,
    }));
  }
}
