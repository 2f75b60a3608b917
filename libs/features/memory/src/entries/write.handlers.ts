import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import {
  type ArgsOf,
  type Call,
  memAdd,
  memBatchAdd,
  memUpdate,
  MindError,
  type ResultOf,
  type Revised,
} from '#contracts';
import { Handles } from '#platform/bus';
import { newId } from '#platform/event-log';
import { accepting } from '#platform/citations';
import { permittedNamespace } from '../namespaces.js';
import { type Reading, Readings } from '../reading.js';
import { Neighbours } from '../search/neighbours.js';
import { usualNamespaceOf } from '../sessions/sessions.js';
import { candidateOf } from '../table/entries.projection.js';
import { type Prepared, Writes, type Writing } from '../writes.js';
import { draftOf, invalidEntry } from './draft.js';
import { composeText } from './entry.js';
import { outOfReach } from './memory-state.js';
import { atIndex, type NewEntry, type RecordEntries, recordEntries } from './record.deciders.js';
import { reviseEntry } from './revise.deciders.js';
import { needsVetting, vet } from './vetting.js';

type Input = Omit<ArgsOf<typeof memAdd>, 'branch'>;

/** Its problems are those that its text shows. */
function newEntry({ call, by }: Writing, input: Input): NewEntry & { problems: string[] } {
  const draft = draftOf(input);
  const project = draft.project ?? input.project ?? by.home ?? null;
  const refusal = outOfReach(by, project);
  if (refusal) throw refusal;
  const clash =
    input.project && input.project !== project
      ? [`the frontmatter names the project ${project}, but the call names ${input.project}`]
      : [];
  return {
    id: newId('ent'),
    namespace: permittedNamespace(by, input.namespace || usualNamespaceOf(call)),
    project,
    kind: draft.kind,
    text: composeText(draft),
    evenIfRepeated: input.new ?? false,
    problems: [...draft.problems, ...clash],
  };
}

async function vetted(reading: Reading, entry: NewEntry, problems: string[]): Promise<NewEntry> {
  const { code, call } = reading;
  const project = entry.project ?? (entry.kind === 'note' ? null : code.catalogue.onlyProjectOf(call.caller));
  const found = await vet(reading, { ...entry, project });
  if (problems.length + found.problems.length > 0) throw invalidEntry([...problems, ...found.problems]);
  return { ...entry, project, text: { ...entry.text, anchors: accepting(entry.text.refs, found.anchors) } };
}

@Injectable()
export class WriteHandlers {
  constructor(
    private readonly writes: Writes,
    private readonly readings: Readings,
    private readonly neighbours: Neighbours,
  ) {}

  @Handles(memAdd)
  async add(call: Call<typeof memAdd>): Promise<ResultOf<typeof memAdd>> {
    let notice: string | undefined;
    const { result } = await this.writes.run(call, recordEntries, async (writing) => {
      const { outage, ...prepared } = await this.prepare(writing, [call.args], false);
      notice = outage && `It was compared with other entries by its words only: ${outage}.`;
      return prepared;
    });
    if (!result[0]) throw new Error('one entry was given, but none was recorded');
    return { ...result[0], notice };
  }

  @Handles(memBatchAdd)
  async addMany(call: Call<typeof memBatchAdd>): Promise<ResultOf<typeof memBatchAdd>> {
    const inputs = call.args.entries.map((input) => ({
      ...input,
      namespace: input.namespace || call.args.namespace,
    }));
    const { result } = await this.writes.run(call, recordEntries, (writing) =>
      this.prepare(writing, inputs, true),
    );
    return { ids: result.map(({ id }) => id), created: result.filter(({ created }) => created).length };
  }

  @Handles(memUpdate)
  async update(made: Call<typeof memUpdate>): Promise<Revised> {
    const { id, project, expected_version: expectedVersion } = made.args;
    const { result } = await this.writes.run(made, reviseEntry, async ({ call, by }) => {
      const draft = draftOf(call.args);
      const reading = await this.readings.asItsCaller(call);
      const earlier = candidateOf(await reading.entry(id));
      const fallback = project ?? (draft.kind === 'note' ? undefined : by.home);
      const text = composeText(draft, earlier.text.given);
      const entry = {
        ...earlier,
        kind: draft.kind,
        project: draft.project ?? earlier.project ?? fallback ?? null,
        text,
      };
      const refusal = outOfReach(by, entry.project);
      if (refusal) throw refusal;
      const { anchors, problems } = await vet(reading, entry, earlier);
      if (draft.problems.length + problems.length > 0) throw invalidEntry([...draft.problems, ...problems]);

      await reading.code.keep(anchors);
      const superseded = [...(earlier.text.supersedes ?? []), ...(text.supersedes ?? [])];
      const command = {
        by,
        id,
        draft,
        project: fallback,
        anchors,
        expectedVersion,
        superseded,
        proposalId: newId('prop'),
      };
      return { command, namespaces: [earlier.namespace] };
    });
    return result;
  }

  /** A batch is compared with other entries by words alone: embedding it would take longer than a call may. */
  private async prepare(
    writing: Writing,
    inputs: Input[],
    isBatch: boolean,
  ): Promise<Prepared<RecordEntries> & { outage?: string }> {
    const entries: NewEntry[] = [];
    let reading: Reading | undefined;
    let outage: string | undefined;
    for (const [index, input] of inputs.entries()) {
      try {
        const { problems, ...drafted } = newEntry(writing, input);
        if (needsVetting(drafted) || problems.length > 0) {
          reading ??= await this.readings.asItsCaller(writing.call);
          const entry = await vetted(reading, drafted, problems);
          outage = await this.neighbours.refuseRepeat(reading, entry, !isBatch);
          entries.push(entry);
        } else entries.push(drafted);
      } catch (error) {
        throw isBatch && error instanceof MindError ? atIndex(index, error) : error;
      }
      if (isBatch) await nextTurn();
    }
    await reading?.code.keep(entries.flatMap(({ text }) => text.anchors ?? []));
    const command = { by: writing.by, entries, checkedUpTo: writing.call.head.position };
    return { command, namespaces: entries.map(({ namespace }) => namespace), outage };
  }
}
