import { LRUCache } from 'lru-cache';
import { type Caller, covers, type DomainEvent, hasRole, isGlob } from '#contracts';

type Key = Extract<DomainEvent, { type: 'key.created' }>['data'] & { isRevoked: boolean };

/** A key or a token with which an agent has called lately. */
export interface Use {
  key_id: string;
  projects: string[];
}

function isActive({ isRevoked, expires_at }: Key, now: string): boolean {
  return !isRevoked && (expires_at === null || expires_at > now);
}

/** A key for any agent says nothing of who holds it. Unless it is for one agent, it goes by its own name too. */
function isMadeFor(agent: string, { name, agents }: Key): boolean {
  const isForOne = agents.length === 1 && !agents.some(isGlob);
  const named = agents.filter((glob) => glob !== '*');
  return covers(named, agent) || (!isForOne && name === agent);
}

/** Either side may hold globs. */
function overlap(some: string[], others: string[]): boolean {
  return some.some((one) => covers(others, one)) || others.some((one) => covers(some, one));
}

/** One workspace's keys, and which agents can get at a project with them. */
export class KeyHolders {
  private readonly keys = new Map<string, Key>();
  private readonly ownKeys = new LRUCache<string, Key[]>({
    max: 10_000,
    memoMethod: (agent) => [...this.keys.values()].filter((key) => isMadeFor(agent, key)),
  });

  evolve(event: DomainEvent): this {
    if (event.type === 'key.created') {
      this.keys.set(event.data.key_id, { ...event.data, isRevoked: false });
      this.ownKeys.clear();
    }
    const revoked = event.type === 'key.revoked' ? this.keys.get(event.data.key_id) : undefined;
    if (revoked) revoked.isRevoked = true;
    return this;
  }

  /** By a key that was made for it. One that has none can be run with the sender's key, if that may speak as it. */
  surelyReaches(agent: string, projects: string[], sender: Pick<Caller, 'agents'>, now: string): boolean {
    const own = this.ownKeys.memo(agent);
    if (own.length === 0) return covers(sender.agents, agent);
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
}
