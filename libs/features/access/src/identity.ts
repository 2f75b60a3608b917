import { type Caller, covers, isGlob, MindError } from '#contracts';
import type { Grant } from './keys.js';

export type { Grant };

/** Who a key speaks as when a call names nobody: its only agent, or else its own name. */
function defaultAgent({ agents, name }: Grant): string {
  const [only] = agents;
  return only !== undefined && agents.length === 1 && !isGlob(only) ? only : name;
}

export function agentsOf(key: Grant): string[] {
  const fallback = defaultAgent(key);
  return covers(key.agents, fallback) ? key.agents : [...key.agents, fallback];
}

export function callerFor(
  workspace: string,
  key: Grant,
  named: string | undefined,
  signature?: string,
): Caller {
  const agents = agentsOf(key);
  const agent = named ?? defaultAgent(key);
  if (!covers(agents, agent)) {
    throw new MindError('forbidden', `This key may not speak as the agent ${agent}.`, {
      hint: `Give an agent_id that matches one of: ${agents.join(', ')}.`,
    });
  }
  const caller = { workspace, keyId: key.key_id, role: key.role, agent, agents, projects: key.projects };
  if (named !== undefined) return caller;
  return { ...caller, isUnnamed: true, ...(signature && covers(agents, signature) && { signature }) };
}
