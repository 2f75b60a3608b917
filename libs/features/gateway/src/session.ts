import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';
import type { z } from 'zod';
import { branchSchema, type Caller, covers, MindError, nameSchema } from '#contracts';
import { callerFor, type Names, type SignedIn } from '#features/access';
import type { TraceCarrier } from '#platform/telemetry';

/** One HTTP request that has shown a valid key. */
export interface Session extends SignedIn {
  headers: IncomingHttpHeaders;
}

export function traceIn({ traceparent, tracestate }: Record<string, unknown>): TraceCarrier | undefined {
  if (typeof traceparent !== 'string') return undefined;
  return { traceparent, ...(typeof tracestate === 'string' && { tracestate }) };
}

/** A header holds only ASCII, so any other name comes percent-encoded. */
function nameInHeader(
  session: Session,
  header: string,
  schema: z.ZodType<string> = nameSchema,
): string | undefined {
  const value = session.headers[header.toLowerCase()];
  if (!value) return undefined;
  const { data, error } = schema.safeParse(unescape(String(value)));
  if (error)
    throw new MindError('invalid', `The header ${header} is not a name: ${error.issues[0]?.message}.`);
  return data;
}

/** The names that come with a call, as they were typed. */
export function namesOf(session: Session, agentArgument?: string): Names {
  const inHeader = nameInHeader(session, 'X-Mind-Agent');
  return {
    named: agentArgument ?? inHeader,
    own: nameInHeader(session, 'X-Mind-Default-Agent'),
    isClientNamed: inHeader !== undefined,
    signature: nameInHeader(session, 'X-Mind-Signature'),
    project: nameInHeader(session, 'X-Mind-Project'),
    machine: session.key.prefix === undefined ? nameInHeader(session, 'X-Mind-Machine') : undefined,
  };
}

export function callerOf(session: Session, agentArgument?: string): Caller {
  return callerFor(session, namesOf(session, agentArgument));
}

export function homeBranchOf(session: Session): string | undefined {
  return nameInHeader(session, 'X-Mind-Branch', branchSchema);
}

/** The header's project. Either way of naming one must stay within the key's reach. */
export function headerProjectOf(session: Session, projectArgument?: string): string | undefined {
  const home = nameInHeader(session, 'X-Mind-Project');
  const project = projectArgument ?? home;
  const { projects } = session.key;
  if (project === undefined || covers(projects, project)) return home;
  throw new MindError('forbidden', `This key does not reach the project ${project}.`, {
    hint: `It reaches: ${projects.join(', ') || 'no project'}.`,
  });
}
