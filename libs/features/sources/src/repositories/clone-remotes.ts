import type { NameDigests, RemoteFacts, RepositoryFacts } from '#contracts';

export function isForkName({ whole, stem }: NameDigests): boolean {
  return whole !== stem;
}

/** A remote of another name than these two counts only once its history is known to be the clone's. */
export function isTrusted({ role, is_fetched }: RemoteFacts): boolean {
  return role !== 'other' || is_fetched;
}

/** The remote that the clone came from, or pushes to. */
export function primaryOf({ remotes }: RepositoryFacts): RemoteFacts | undefined {
  return remotes.find(isTrusted);
}

/** With the other address of the same remote, where `insteadOf` or an alias of ssh gives it two. */
export function addressesOf(clone: RepositoryFacts, remote: RemoteFacts | undefined): RemoteFacts[] {
  if (!remote) return [];
  return remote.role === 'other' ? [remote] : clone.remotes.filter(({ role }) => role === remote.role);
}

/**
 * The remote where the repository itself lives: `upstream` in a fork, and otherwise the primary one. A copy of a
 * template has an `upstream` too, and so has a team's own line of someone else's software.
 */
export function homeOf(clone: RepositoryFacts, owners: ReadonlySet<string>): RemoteFacts | undefined {
  const origin = clone.remotes.find(({ role }) => role === 'origin');
  const upstream = clone.remotes.find(({ role }) => role === 'upstream');
  if (!origin || !upstream) return primaryOf(clone);
  const isTeams = ({ owner }: RemoteFacts): boolean => owner !== null && owners.has(owner);
  if (isForkName(origin.name)) return upstream;
  if (isTeams(origin)) return origin;
  const isFork = origin.name.stem === upstream.name.stem || (isTeams(upstream) && upstream.is_fetched);
  return isFork ? upstream : origin;
}
