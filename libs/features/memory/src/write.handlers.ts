import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type ArgsOf, type Call, memAdd, memBatchAdd, memUpdate, MindError, type ResultOf } from '#contracts';
import { Handles } from '#platform/bus';
import { EventLog } from '#platform/event-log';
import { mapPaced } from '#platform/runtime';
import { draftOf } from './draft.js';
import { type NewEntry, recordEntries, reviseEntry } from './entry.deciders.js';
import { composeText } from './entry.js';
import { permittedNamespace, SHARED } from './namespaces.js';

function newEntry(
  { caller, homeProject }: Pick<Call, 'caller' | 'homeProject'>,
  input: ArgsOf<typeof memAdd>,
): NewEntry {
  const draft = draftOf(input);
  const placement = {
    namespace: permittedNamespace(caller, input.namespace || SHARED),
    project: draft.project ?? homeProject ?? null,
  };
  const id = `ent_${randomBytes(8).toString('hex')}`;
  return {
    id,
    ...placement,
    kind: draft.kind,
    text: composeText(draft, placement),
    evenIfRepeated: input.new ?? false,
  };
}

@Injectable()
export class WriteHandlers {
  constructor(private readonly log: EventLog) {}

  @Handles(memAdd)
  async add(call: Call<typeof memAdd>): Promise<ResultOf<typeof memAdd>> {
    const { result } = await this.log.execute(call, recordEntries, {
      by: call.caller,
      entries: [newEntry(call, call.args)],
    });
    if (!result[0]) throw new Error('one entry was given, but none was recorded');
    return result[0];
  }

  @Handles(memBatchAdd)
  async addMany(call: Call<typeof memBatchAdd>): Promise<ResultOf<typeof memBatchAdd>> {
    const defaults = { caller: call.caller, homeProject: call.args.project ?? call.homeProject };
    const entries = await mapPaced(call.args.entries, (input, index) => {
      try {
        return newEntry(defaults, { ...input, namespace: input.namespace || call.args.namespace });
      } catch (error) {
        if (!(error instanceof MindError)) throw error;
        throw new MindError(error.code, `entries[${index}]: ${error.message}`, {
          hint: error.hint,
          details: { ...error.details, index },
        });
      }
    });
    const { result } = await this.log.execute(call, recordEntries, { by: call.caller, entries });
    return { ids: result.map(({ id }) => id), created: result.filter(({ created }) => created).length };
  }

  @Handles(memUpdate)
  async update(call: Call<typeof memUpdate>): Promise<ResultOf<typeof memUpdate>> {
    const { id, expected_version: expectedVersion } = call.args;
    const command = { by: call.caller, id, draft: draftOf(call.args), expectedVersion };
    return (await this.log.execute(call, reviseEntry, command)).result;
  }
}
