import { Injectable } from '@nestjs/common';
import { type Call, memErase, messageOf, MindError, type ResultOf } from '#contracts';
import { Handles } from '#platform/bus';
import { EventLog, LogReader, Projector } from '#platform/event-log';
import { SemanticIndex } from '#platform/vectors';
import { entriesProjection } from '../table/entries.projection.js';
import { entryStream, isEntryEvent } from './entry.js';
import { eraseEntry } from './withdraw.deciders.js';

@Injectable()
export class EraseHandler {
  constructor(
    private readonly log: EventLog,
    private readonly reader: LogReader,
    private readonly projector: Projector,
    private readonly semanticIndex: SemanticIndex,
  ) {}

  /** It answers only once the tables and the vectors have lost the text too. */
  @Handles(memErase)
  async erase(call: Call<typeof memErase>): Promise<ResultOf<typeof memErase>> {
    const { caller, args } = call;
    const [latest] = (
      await this.reader.latestOf(caller.workspace, [entryStream(args.id)], call.head.position)
    ).filter(isEntryEvent);
    const command = { by: caller, id: args.id, copies: latest?.text?.copies ?? [], reason: args.reason };
    const { result, head } = await this.log.execute(call, eraseEntry, command);
    await this.projector.reach(entriesProjection, caller.workspace, head);
    await this.semanticIndex.erase(caller.workspace, result.erased, head.position).catch((error: unknown) => {
      throw new MindError(
        'unavailable',
        `The text is erased, but its vectors are not yet: ${messageOf(error)}.`,
        {
          hint: 'They are deleted when the vector store is back. health shows a backlog until then.',
          details: result,
        },
      );
    });
    return result;
  }
}
