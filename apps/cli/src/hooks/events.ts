export const HOOK_EVENTS = ['start', 'subagent', 'prompt', 'carry', 'edit', 'call', 'stop'] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const CLIENT_NAMES = ['claude', 'codex', 'cursor', 'copilot', 'gemini', 'grok'] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

const OTHER_NAMES: Record<string, HookEvent> = {
  sessionstart: 'start',
  subagentstart: 'subagent',
  userpromptsubmit: 'prompt',
  pretooluse: 'edit',
};

/** Claude Code's names work too, such as `SessionStart` or `session-start`. */
export function eventNamed(typed: string): HookEvent | undefined {
  const name = typed.toLowerCase().replace(/[-_]/g, '');
  return HOOK_EVENTS.find((event) => event === name || event === OTHER_NAMES[name]);
}
