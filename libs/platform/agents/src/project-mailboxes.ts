import { Injectable } from '@nestjs/common';
import { type Call, type Caller, covers, hasRole, reachesProject } from '#contracts';
import { projectOfWork } from './agent-project.js';
import { AgentSessions, isInForce } from './agent-sessions.js';
import { isStaying } from './presence.js';
import { Presences } from './presences.js';

const SUFFIX = '-agent';

/** The address of whoever works on a project. */
export function addressOf(project: string): string {
  return project + SUFFIX;
}

/** The project whose address a name would be, if there were such a project. */
export function projectAt(name: string): string | undefined {
  return name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : undefined;
}

/** An agent's share in the mail to the project that it works on. */
export interface ProjectMailbox {
  address: string;
  /** The log position at which the agent began to work there. What was dealt with before is not its mail. */
  since: number;
}

export type Reader = Caller & { mailbox?: ProjectMailbox };

export interface Membership {
  members: string[];
  /**
   * The members that stand for whoever works on a project. Any other `<project>-agent` was added as the name of one
   * agent, as in every thread of format 1, and is only for keys that may speak as it.
   */
  addresses?: string[] | null;
}

/** The names whose mail an agent may share with others: its project's address, and its former name. */
export function sharedNamesOf({ mailbox, formerName }: Pick<Reader, 'mailbox' | 'formerName'>): string[] {
  return [mailbox?.address, formerName].filter((name) => name !== undefined);
}

/** The shared name by which a thread comes to an agent, if it does. */
export function sharedNameIn(
  { members, addresses }: Membership,
  reader: Pick<Reader, 'mailbox' | 'formerName' | 'agents'>,
): string | undefined {
  const isOpen = (name: string): boolean => addresses?.includes(name) || covers(reader.agents, name);
  return sharedNamesOf(reader).find((name) => members.includes(name) && isOpen(name));
}

/** Speaking as a project's address opens nothing to a key that does not reach the project. */
export function membersOpenTo({ members, addresses }: Membership, key: Pick<Caller, 'projects'>): string[] {
  return members.filter((name) => !addresses?.includes(name) || reachesProject(key, projectAt(name) ?? null));
}

type Asking = Pick<Call, 'caller' | 'head' | 'homeProject'> & { args: object };

/** Tells whose mail a call reads beside its agent's own. */
@Injectable()
export class ProjectMailboxes {
  constructor(
    private readonly presences: Presences,
    private readonly sessions: AgentSessions,
  ) {}

  async readerOf(call: Asking): Promise<Reader> {
    const [mailbox, formerName] = await Promise.all([this.mailboxOf(call), this.formerNameOf(call)]);
    return { ...call.caller, mailbox, formerName };
  }

  /** During a session under a role's name, all of a bridge's calls bear that name, and others still write to its own. */
  private async formerNameOf(call: Asking): Promise<string | undefined> {
    const { bridgeAgent, formerName } = call.caller;
    if (bridgeAgent === undefined) return formerName;
    const sessions = await this.sessions.ofAgent(call);
    return sessions.some(isInForce) ? bridgeAgent : formerName;
  }

  /** The project is the one that the call names, or else the one that its agent last worked on. */
  private async mailboxOf(call: Asking): Promise<ProjectMailbox | undefined> {
    const { caller, head } = call;
    // A person who looks around in the console works on no project.
    const isOverseer = caller.isUnnamed && hasRole(caller.role, 'reviewer');
    if (isOverseer && call.homeProject === undefined) return undefined;

    const places = await this.presences.of(caller.workspace, [caller.agent]);
    const latest = places.find(({ project }) => project !== null && reachesProject(caller, project));
    const project = projectOfWork(call) ?? latest?.project;
    if (!project) return undefined;
    const place = places.find((known) => known.project === project);
    const since = place && isStaying(place) ? place.since : head.position;
    return { address: addressOf(project), since };
  }
}
