import type { Language } from './language.js';
import { fileNameOf } from './paths.js';
import { python } from './python/index.js';
import { TYPESCRIPT_LANGUAGES } from './typescript/index.js';

/** Any other file is a node with a fingerprint, and can be found by its words. */
export const PLAIN_TEXT: Language = { name: 'text', files: /^/ };

const LANGUAGES: Language[] = [...TYPESCRIPT_LANGUAGES, python, PLAIN_TEXT];

export function languageOf(path: string): Language {
  const name = fileNameOf(path);
  return LANGUAGES.find(({ files }) => files.test(name)) ?? PLAIN_TEXT;
}

export function languageNamed(name: string): Language {
  const language = LANGUAGES.find((candidate) => candidate.name === name);
  if (!language) throw new Error(`there is no language called ${name}`);
  return language;
}
