// Hooks read their settings without `readConfig`, whose schemas take longer to load than a hook may run.

export function positive(text: string | undefined, standard: number): number {
  return /^\s*[1-9]\d*\s*$/.test(text ?? '') ? Number(text) : standard;
}

export function waitOf(env: NodeJS.ProcessEnv): number {
  return Math.min(60_000, positive(env.MIND_HOOK_WAIT_MS, 1_000));
}
