import type { FromGit, GitMark, ViewData } from '#contracts';

/** What the default branch remembers of a move, for judging later ones. No time may lie ahead, or it would outrank them all. */
export function gitMarkOf(move: FromGit, before: ViewData | undefined, now: number): GitMark {
  const { source, is_rewrite, after_commit } = move;
  const earlier = before?.git?.source === source ? before.git : undefined;
  const seen_at = Math.min(move.seen_at ?? now, now);
  const namings = [move.named_at, earlier?.named_at].filter((time) => time !== undefined);
  const named_at = namings.length > 0 ? Math.min(Math.max(...namings), now) : undefined;
  if (is_rewrite && after_commit)
    return { source, seen_at, named_at, rewrite: { at: seen_at, dropped: after_commit } };
  return { source, seen_at: Math.max(seen_at, earlier?.seen_at ?? 0), named_at, rewrite: earlier?.rewrite };
}
