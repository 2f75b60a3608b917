import { z } from 'zod';

const text = z.string().startsWith('Fleetmind: ');
const context = (event) =>
  z.strictObject({
    hookSpecificOutput: z.strictObject({ hookEventName: z.literal(event), additionalContext: text }),
  });
const carryOn = (decision) => z.strictObject({ decision: z.literal(decision), reason: text });
const only = (field) => z.strictObject({ [field]: text });

const LIKE_CLAUDE = {
  start: context('SessionStart'),
  subagent: context('SubagentStart'),
  prompt: context('UserPromptSubmit'),
  edit: context('PreToolUse'),
  stop: context('Stop'),
};

/**
 * What each client sends, and the part of its documented output that neither allows nor denies a tool call. An event
 * without a schema cannot reach the model.
 */
export const CLIENTS = {
  'Claude Code': {
    client: 'claude',
    common: (cwd) => ({ session_id: 's', cwd, hook_event_name: 'Any', transcript_path: '/t.jsonl' }),
    edit: (path) => ({
      tool_name: 'Edit',
      tool_input: { file_path: path, old_string: 'a', new_string: 'b' },
    }),
    again: { stop_hook_active: true },
    output: LIKE_CLAUDE,
  },
  Codex: {
    client: 'codex',
    common: (cwd) => ({ session_id: 's', cwd, hook_event_name: 'Any', transcript_path: null, turn_id: 't' }),
    edit: (path) => ({
      tool_name: 'apply_patch',
      tool_input: { command: `*** Begin Patch\n*** Update File: ${path}\n@@\n-a\n+b\n*** End Patch` },
    }),
    again: { stop_hook_active: true },
    output: { ...LIKE_CLAUDE, stop: carryOn('block') },
  },
  Cursor: {
    client: 'cursor',
    common: (cwd) => ({
      conversation_id: 's',
      workspace_roots: [cwd],
      cursor_version: '3',
      hook_event_name: 'any',
    }),
    edit: (path) => ({ tool_name: 'Write', tool_input: { file_path: path } }),
    again: { status: 'completed', loop_count: 1 },
    output: {
      start: only('additional_context'),
      edit: only('additional_context'),
      stop: only('followup_message'),
    },
  },
  'Copilot CLI': {
    client: 'copilot',
    common: (cwd) => ({ sessionId: 's', cwd, timestamp: 1 }),
    edit: (path) => ({ toolName: 'edit', toolArgs: JSON.stringify({ path }) }),
    again: { stop_hook_active: true },
    output: {
      start: only('additionalContext'),
      subagent: only('additionalContext'),
      edit: only('additionalContext'),
      stop: carryOn('block'),
    },
  },
  'VS Code': {
    client: 'copilot',
    common: (cwd) => ({
      session_id: 's',
      cwd,
      hook_event_name: 'Any',
      transcript_path: '/w/GitHub.copilot-chat/transcripts/s.jsonl',
    }),
    edit: (filePath) => ({
      tool_name: 'multi_replace_string_in_file',
      tool_input: { replacements: [{ filePath }] },
    }),
    again: { stop_hook_active: true },
    output: {
      start: context('SessionStart'),
      subagent: context('SubagentStart'),
      edit: context('PreToolUse'),
      stop: z.strictObject({
        hookSpecificOutput: carryOn('block').extend({ hookEventName: z.literal('Stop') }),
      }),
    },
  },
  'Gemini CLI': {
    client: 'gemini',
    common: (cwd) => ({ session_id: 's', cwd, hook_event_name: 'Any', timestamp: '2026-01-01T00:00:00Z' }),
    edit: (path) => ({ tool_name: 'replace', tool_input: { file_path: path } }),
    again: { stop_hook_active: true },
    output: {
      start: context('SessionStart'),
      prompt: context('BeforeAgent'),
      edit: context('AfterTool'),
      stop: carryOn('deny'),
    },
  },
  Grok: {
    client: 'grok',
    common: (cwd) => ({ sessionId: 's', cwd, workspaceRoot: cwd, hookEventName: 'any' }),
    edit: (path) => ({ toolName: 'search_replace', toolInput: { file_path: path } }),
    again: { stopHookActive: true },
    output: { stop: carryOn('block') },
  },
};
