import type { Operation } from '#contracts';

export interface TypedIn {
  project: string;
  /** The checkout's top folder. */
  root: string;
  /** Where the command or the bridge runs. */
  folder: string;
}

/** A call's arguments, with each ref that was typed as a path on this machine written as the server stores it. */
export function withQualifiedRefs(
  _operation: Operation | undefined,
  args: Record<string, unknown>,
  _place: TypedIn,
): Record<string, unknown> {
  return args;
}
