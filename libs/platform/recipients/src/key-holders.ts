import { LRUCache } from 'lru-cache';
import { covers, type DomainEvent, hasRole, isGlob } from '#contracts';

type Key = Extract<DomainEvent, { type: 'key.created' }>['data'] & { isRevoked: boolean };

/** A key or a token with which an agent has called lately. */
export interface Use {
  key_id: string;
  projects: string[];
}

function isActive({ isRevoked, expires_at }: Key, now: string): boolean {
  return !isRevoked && (expires_at === null || expires_at > now);
}

/** The agents that a key names. Unless it is for just one, it goes by its own name too. */
function namesIn({ name, agents }: Key): string[] {
  const names = agents.filter((agent) => !isGlob(agent));
  const isForOne = agents.length === 1 && names.length === 1;
  return isForOne ? names : [...names, name];
}

/** A key for any agent says nothing of who holds it. */
function patternsIn({ agents }: Key): string[] {
  return agents.filter((agent) => isGlob(agent) && agent !== '*');
}

/** Either side may hold globs. */
function overlap(some: string[], others: string[]): boolean {
  return some.some((one) => covers(others, one)) || others.some((one) => covers(some, one));
}

/** One workspace's keys, and which agents can get at a project with them. */
export class KeyHolders {
  private readonly keys = new Map<string, Key>();
  private readonly byName = new Map<string, Key[]>();
  private readonly withPatterns: Key[] = [];
  /** The keys that were made for an agent. */
  private readonly ownKeys = new LRUCache<string, Key[]>({
    max: 10_000,
    memoMethod: (agent) => [
      ...(this.byName.get(agent) ?? []),
      ...this.withPatterns.filter((key) => covers(patternsIn(key), agent)),
    ],
  });

  evolve(event: DomainEvent): this {
    if (event.type === 'key.created') this.add({ ...event.data, isRevoked: false });
    if (event.type === 'key.revoked') this.revoke(event.data.key_id);
    return this;
  }

  /** By a key that was made for it. */
  surelyReaches(agent: string, projects: string[], now: string): boolean {
    const own = this.ownKeys.memo(agent);
    return own.some((key) => isActive(key, now) && overlap(key.projects, projects));
  }

  /** By what it has called with. An agent of which nothing is known may yet be started with the right key or token. */
  mayReach(agent: string, projects: string[], uses: Use[], now: string): boolean {
    const hasOwnKeys = this.ownKeys.memo(agent).length > 0;
    if (!hasOwnKeys && uses.length === 0) return true;
    return uses.some((use) => {
      const key = this.keys.get(use.key_id);
      if (key && !isActive(key, now)) return false;
      // An admin who looks into an agent's inbox does not deliver its mail.
      if (key && hasOwnKeys && hasRole(key.role, 'admin')) return false;
      return overlap(use.projects, projects);
    });
  }

  /** The agents that active keys were made for, if those keys reach one of these projects. */
  namesIn(projects: string[]): string[] {
    const now = new Date().toISOString();
    const sharing = [...this.keys.values()].filter(
      (key) => isActive(key, now) && overlap(key.projects, projects),
    );
    return sharing.flatMap(namesIn);
  }

  /** Whether a key names an agent, or matches it by a glob such as a machine's `laptop/*`. */
  isFullName(agent: string): boolean {
    return this.ownKeys.memo(agent).length > 0;
  }

  /** The keys that were derived from one end with it. */
  private revoke(id: string): void {
    for (const key of this.keys.values()) if (key.key_id === id || key.parent === id) key.isRevoked = true;
  }

  private add(key: Key): void {
    this.keys.set(key.key_id, key);
    for (const name of namesIn(key)) {
      const keys = this.byName.get(name) ?? [];
      keys.push(key);
      this.byName.set(name, keys);
    }
    if (patternsIn(key).length > 0) this.withPatterns.push(key);
    this.ownKeys.clear();
  }
}
