import { type Caller, isRecord, ownName, PRIVATE_PREFIX } from '#contracts';

/** To a machine's key, `agent-runtime:planner` is the namespace of its own planner, also in an entry of a batch. */
export function withOwnNamespaces<Args extends object>(caller: Caller, given: Args): Args {
  const { machine } = caller;
  if (caller.prefix === undefined && machine === undefined) return given;

  function spelledOut<Fields>(fields: Fields): Fields {
    if (!isRecord(fields) || typeof fields.namespace !== 'string') return fields;
    if (!fields.namespace.startsWith(PRIVATE_PREFIX)) return fields;
    const typed = fields.namespace.slice(PRIVATE_PREFIX.length);
    const agent = caller.agent === `${machine}/${typed}` ? caller.agent : ownName(caller, typed);
    return { ...fields, namespace: PRIVATE_PREFIX + agent };
  }

  const args = spelledOut(given);
  if (!('entries' in args) || !Array.isArray(args.entries)) return args;
  return { ...args, entries: args.entries.map((entry: unknown) => spelledOut(entry)) };
}
