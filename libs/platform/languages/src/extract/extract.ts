import { type TextPart, wordTable } from '#platform/text-search';
import { lastName } from '../facts.js';
import type { Language } from '../language.js';
import { encodeParse } from '../stored.js';
import { shortHash } from './fingerprints.js';
import { pack } from './pack.js';
import { Reader } from './reader.js';
import { Syntax, SyntaxParser } from './syntax.js';

/** Of a file that is not code. Beyond it lie lock files, data and translations, whose words would only be noise. */
const SEARCHED_TEXT = 64_000;

/** Reads one content into the bytes of a `Parse`. It depends on no path and on no other file. */
export async function extract(language: Language, text: string): Promise<Uint8Array> {
  const { grammar, rules = {} } = language;
  const root = grammar
    ? (await SyntaxParser.for(grammar)).parse(text)
    : new Syntax('file', null, 0, text.length, undefined, text);
  const reader = new Reader(text, rules);
  reader.read(root);
  if (language.readNotes) reader.notes = language.readNotes(text);

  const { outline, body } = pack(reader, root);
  if (!grammar) outline.fingerprint = shortHash(text);
  const parts: TextPart[] = reader.definitions.map(({ name, ranges }) => ({ name: lastName(name), ranges }));
  return encodeParse(outline, body, wordTable(grammar ? text : text.slice(0, SEARCHED_TEXT), parts));
}
