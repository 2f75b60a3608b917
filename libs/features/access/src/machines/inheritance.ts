import { covers, MACHINE_LIMITS } from '#contracts';
import { agentsOf, defaultAgent } from '../identity.js';
import type { Grant } from '../keys.js';
import type { Machines } from './machines.js';

/** What a machine takes over from the key that it had in format 1. */
export interface Inheritance {
  keyId: string;
  names: string[];
  formerName?: string;
  /** How many names were over the limit. */
  leftOut: number;
}

export interface Past {
  /** The names that the old key has written as, those with private data first. */
  agents: string[];
  /** Of the whole workspace. */
  projects: string[];
}

export function inheritanceOf(old: Grant, by: Grant, past: Past, machines: Machines): Inheritance {
  const ofProjects = past.projects
    .filter((project) => covers(old.projects, project) && covers(by.projects, project))
    .map((project) => `${project}-agent`);
  const isAllowed = (name: string): boolean => covers(agentsOf(old), name) && covers(agentsOf(by), name);
  // A team's key has also written as the checkouts of the other machines that hold it.
  const names = [...new Set([...ofProjects, ...past.agents])].filter(
    (name) => isAllowed(name) && !machines.isMachinesAgent(name),
  );
  const kept = names.slice(0, MACHINE_LIMITS.inheritedNames);
  return {
    keyId: old.key_id,
    names: kept,
    formerName: kept.includes(defaultAgent(old)) ? defaultAgent(old) : undefined,
    leftOut: names.length - kept.length,
  };
}
