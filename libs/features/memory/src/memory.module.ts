import { Module } from '@nestjs/common';
import { LogWatcher } from '#platform/event-log';
import { SemanticIndex, SemanticIndexes, VectorsModule } from '#platform/vectors';
import { EntryTable } from './entry-table.js';
import { passagesOf } from './entry-views.js';
import { KeywordIndexes } from './keyword-indexes.js';
import { ReadHandlers } from './read.handlers.js';
import { SearchHandler } from './search.handler.js';
import { UpkeepHandlers } from './upkeep.handlers.js';
import { WriteHandlers } from './write.handlers.js';

function openSemanticIndex(
  indexes: SemanticIndexes,
  table: EntryTable,
  watcher: LogWatcher,
): Promise<SemanticIndex> {
  return indexes.open({
    name: 'entries',
    workspaces: () => watcher.workspaces(),
    changedSince: async (workspace, position, limit) =>
      (await table.changedSince(workspace, position, limit)).map((row) => ({
        ...row,
        sections: () => passagesOf(row),
      })),
  });
}

@Module({
  imports: [VectorsModule],
  providers: [
    EntryTable,
    KeywordIndexes,
    {
      provide: SemanticIndex,
      useFactory: openSemanticIndex,
      inject: [SemanticIndexes, EntryTable, LogWatcher],
    },
    ReadHandlers,
    SearchHandler,
    UpkeepHandlers,
    WriteHandlers,
  ],
})
export class MemoryModule {}
