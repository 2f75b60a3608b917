// Subagents share their parent's bridge, and an MCP call does not say where its caller works. The hook that runs just
// before the call is told, so it leaves a note under the call's id.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileOf, hooksFolder } from './files.js';

export interface CallNote {
  /** The folder that the caller works in. */
  cwd?: string;
  /** The tool's id for the subagent that calls, or else for the session. */
  conversation: string;
}

export function leaveCallNote(home: string, callId: string, note: CallNote): void {
  mkdirSync(hooksFolder(home), { recursive: true, mode: 0o700 });
  writeFileSync(fileOf(home, callId, 'call'), JSON.stringify(note), { mode: 0o600 });
}

function take(path: string): CallNote | undefined {
  try {
    const note = JSON.parse(readFileSync(path, 'utf8')) as CallNote;
    rmSync(path, { force: true });
    return note;
  } catch {
    // The tool has no hooks, or they have not been trusted yet.
    return undefined;
  }
}

/** What is known of the caller, from the `_meta` of an MCP call of Claude Code or Codex. */
export function takeCallNote(home: string, meta: Record<string, unknown> = {}): CallNote | undefined {
  const callId = meta['claudecode/toolUseId'] ?? meta.callId;
  const note = typeof callId === 'string' ? take(fileOf(home, callId, 'call')) : undefined;
  if (typeof meta.threadId !== 'string') return note;
  // Some models number their calls, so that two conversations can use one id.
  return note?.conversation === meta.threadId ? note : { conversation: meta.threadId };
}
