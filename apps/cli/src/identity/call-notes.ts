// A subagent shares its parent's bridge, and MCP does not say where a call comes from. The hook before the call is told.
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonFilesIn, jsonIn } from './files.js';

/** Long enough for a person to approve the call. */
const KEPT_MS = 86_400_000;
const ID_LENGTH = 200;

export interface CallNote {
  /** The folder that the caller works in. */
  cwd: string;
}

function notePath(home: string, callId: string): string {
  return join(home, 'calls', `${callId.replace(/[^\w-]/g, '_').slice(0, ID_LENGTH)}.json`);
}

/** `callId` is the client's id of the tool call that is about to be made. */
export function leaveCallNote(home: string, callId: string, note: CallNote): void {
  mkdirSync(join(home, 'calls'), { recursive: true, mode: 0o700 });
  writeFileSync(notePath(home, callId), JSON.stringify(note));
}

export function takeCallNote(home: string, callId: string): CallNote | undefined {
  const path = notePath(home, callId);
  const note = jsonIn<CallNote>(path);
  if (note) rmSync(path, { force: true });
  return typeof note?.cwd === 'string' ? note : undefined;
}

/** Removes the notes of calls that were never made. */
export function clearOldCallNotes(home: string): void {
  for (const path of jsonFilesIn(join(home, 'calls'))) {
    const leftAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - leftAt > KEPT_MS) rmSync(path, { force: true });
  }
}
