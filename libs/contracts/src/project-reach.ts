import type { Caller } from './call.js';
import { MindError } from './errors.js';
import { covers, isGlob } from './names.js';

type Reach = Pick<Caller, 'projects'>;

export function reachesAllProjects({ projects }: Reach): boolean {
  return covers(projects, '*');
}

/** The project of a key that reaches exactly one. */
export function onlyProjectOf({ projects }: Reach): string | undefined {
  const [first] = projects;
  return first !== undefined && !isGlob(first) && projects.every((name) => name === first)
    ? first
    : undefined;
}

/** What is in no project is read by every key, so only a key for all projects may write, change or erase it. */
export function mayWriteIn(reach: Reach, project: string | null): boolean {
  return project === null ? reachesAllProjects(reach) : covers(reach.projects, project);
}

/** For a key that can read something of the whole workspace, and tries to change it. `what` names that thing. */
export function notForThisKey(reach: Reach, what: string): MindError {
  return new MindError(
    'forbidden',
    `${what} belongs to the whole workspace, and this key reaches only some projects.`,
    {
      hint: `It reaches: ${reach.projects.join(', ') || 'no project'}. Use a key for all projects.`,
    },
  );
}

/** The project that something new goes into: null for the whole workspace. A key for some projects is asked which. */
export function projectToWrite(call: {
  caller: Reach;
  args: { project?: string };
  homeProject?: string;
}): string | null {
  const project = call.args.project ?? call.homeProject ?? null;
  if (project !== null || reachesAllProjects(call.caller)) return project;
  throw new MindError('invalid', 'Name a project: this key cannot write for the whole workspace.', {
    hint: `Give project. This key reaches: ${call.caller.projects.join(', ') || 'no project'}.`,
  });
}
