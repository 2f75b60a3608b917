import { MindError, pathName, stringsIn } from '#contracts';
import { RULES } from './rules.js';

/** What was found and where, but never the value. */
export interface Finding {
  kind: string;
  line: number;
}

export function findSecret(text: string): Finding | undefined {
  for (const { kind, pattern, confirm } of RULES) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (confirm && !confirm(match.groups?.value ?? '', match.groups ?? {})) continue;
      return { kind, line: text.slice(0, match.index).split('\n').length };
    }
  }
  return undefined;
}

/** Refuses a value if any string in it, at any depth, holds a secret. */
export function refuseSecrets(value: unknown): void {
  for (const [text, path] of stringsIn(value)) {
    const finding = findSecret(text);
    if (!finding) continue;
    const field = pathName(path);
    throw new MindError(
      'secret',
      `Line ${finding.line} of ${field} seems to hold ${finding.kind}. Nothing was stored.`,
      {
        hint: 'Leave the value out, name the environment variable or file that holds it, and call again.',
        details: { field, ...finding },
      },
    );
  }
}

/** The text with each secret's value replaced, and what was found. */
export async function blankSecrets(original: string): Promise<{ text: string; findings: Finding[] }> {
  const first = await Promise.resolve(findSecret(original));
  const blank = (blanked: string, { pattern, confirm }: (typeof RULES)[number]): string =>
    blanked.replace(pattern, (match: string, ...rest: unknown[]) => {
      const groups = Object(rest.at(-1)) as { value?: string };
      const isSecret = !confirm || confirm(groups.value ?? '', groups);
      return isSecret ? match.replace(groups.value ?? match, 'REDACTED') : match;
    });
  return first
    ? { text: RULES.reduce(blank, original), findings: [first] }
    : { text: original, findings: [] };
}
