import { type Call, projectToWrite, reachesAllProjects } from '#contracts';

/**
 * The project of an agent's card or session. An agent whose key reaches all projects moves between them, so a header
 * alone does not tie it to one.
 */
export function projectForAgent(
  call: Pick<Call, 'caller' | 'homeProject'> & { args: object },
): string | null {
  const { project } = call.args as { project?: string };
  return reachesAllProjects(call.caller) ? (project ?? null) : projectToWrite({ ...call, args: { project } });
}

/** Keys for different projects may speak as one agent, so each project has its own stream. No name holds a `|`. */
export function streamOfAgent(sort: 'agent' | 'session', agent: string, project: string | null): string {
  return project === null ? `${sort}/${agent}` : `${sort}/${agent}|${project}`;
}

/** The project that a call's agent works on. Beside a header, an argument only asks about another one. */
export function projectOfWork(call: Pick<Call, 'homeProject'> & { args: object }): string | undefined {
  return call.homeProject ?? (call.args as { project?: string }).project;
}
