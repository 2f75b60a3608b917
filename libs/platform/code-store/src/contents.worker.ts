import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { messageOf, type SkippedFile } from '#contracts';
import { contentHash, normalised, screen } from '#platform/checkout';
import { extract, languageOf, PLAIN_TEXT } from '#platform/languages';

export interface Admitted {
  path: string;
  hash: string;
  text: Uint8Array;
}

export interface Parsed {
  parse: Uint8Array;
  warning?: string;
}

/** Screens, hashes and compresses files as they were sent. */
export function admit(files: { path: string; content: string }[]): (Admitted | SkippedFile)[] {
  return files.map(({ path, content }) => {
    const text = normalised(content);
    return screen(path, text) ?? { path, hash: contentHash(text), text: deflateRawSync(text, { level: 1 }) };
  });
}

/** A file that defeats its parser is still a node, with its words and a fingerprint. */
export async function parse(files: Pick<Admitted, 'path' | 'text'>[]): Promise<Parsed[]> {
  const parsed: Parsed[] = [];
  for (const { path, text } of files) {
    const source = inflateRawSync(text).toString();
    parsed.push(
      await extract(languageOf(path), source).then(
        (bytes) => ({ parse: bytes }),
        async (error: unknown) => ({
          parse: await extract(PLAIN_TEXT, source),
          warning: `it was read as plain text: ${messageOf(error)}`,
        }),
      ),
    );
  }
  return parsed;
}
