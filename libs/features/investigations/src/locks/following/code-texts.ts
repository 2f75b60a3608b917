import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Catalogues, Contents, type FileRef, type Shelf } from '#platform/code-store';
import type { Definition } from '#platform/languages';

const CACHED_CHARACTERS = 20_000_000;

export function textOfSymbol(fileText: string, definitions: Definition[]): string {
  const lines = fileText.split('\n');
  return definitions
    .flatMap(({ spans }) => spans.flatMap(([first, last]) => lines.slice(first - 1, last)))
    .join('\n');
}

/** The texts of files and symbols, for comparing one state of the code with another. */
@Injectable()
export class CodeTexts {
  private readonly texts = new LRUCache<string, string>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ length }) => length + 100,
  });

  constructor(
    private readonly contents: Contents,
    catalogues: Catalogues,
  ) {
    catalogues.onErasure(() => this.texts.clear());
  }

  async ofFile(shelf: Shelf, { hash }: FileRef): Promise<string> {
    const key = [shelf.workspace, shelf.project, hash].join('\n');
    const text = this.texts.get(key) ?? (await this.contents.text(shelf, hash));
    this.texts.set(key, text);
    return text;
  }

  async symbolsIn(shelf: Shelf, file: FileRef | undefined): Promise<Definition[]> {
    const [parse] = file ? await this.contents.parses(shelf, [file]) : [];
    return parse?.outline.definitions ?? [];
  }

  /** Of the file if there is no name. Undefined if either is absent. */
  async of(shelf: Shelf, file: FileRef | undefined, name?: string): Promise<string | undefined> {
    if (!file) return undefined;
    const text = await this.ofFile(shelf, file);
    if (name === undefined) return text;
    const definitions = (await this.symbolsIn(shelf, file)).filter((each) => each.name === name);
    return definitions.length > 0 ? textOfSymbol(text, definitions) : undefined;
  }
}
