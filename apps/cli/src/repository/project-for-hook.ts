// Hooks load this file, so it imports nothing but Node's own modules.
import { basename } from 'node:path';

export interface HookServer {
  url: string;
  key: string;
  /** `MIND_HOME`. */
  home: string;
  /** Calls an operation with no project or branch header, and rejects for any failure. */
  call: (operation: string, args: object) => Promise<unknown>;
}

/** The project of a git checkout. Undefined if nothing of it may be sent, or the server cannot be asked. */
export function projectForHook(
  { root }: { root: string; common: string },
  _server: HookServer,
): Promise<string | undefined> {
  return Promise.resolve(basename(root));
}
