/** Where a secret's value stands in a text. */
export interface Secret {
  kind: string;
  start: number;
  end: number;
}

export interface Rule {
  /** A few characters that every such secret has in or near it. Most of a text is only searched for these. */
  anchor: RegExp;
  /** The secrets at one match of the anchor. It looks at a bounded stretch, or at one that no later anchor is in. */
  read(text: string, at: number, anchor: string): Secret[];
}

/** Matches a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where a run that a sticky pattern matches ends. */
export function endOfRun(pattern: RegExp, text: string, at: number): number {
  return at + (matchAt(pattern, text, at)?.[0].length ?? 0);
}

/** What stands before a place in its line, up to some length. */
export function lineBefore(text: string, at: number, longest: number): string {
  const before = text.slice(Math.max(0, at - longest), at);
  return before.slice(before.lastIndexOf('\n') + 1);
}
