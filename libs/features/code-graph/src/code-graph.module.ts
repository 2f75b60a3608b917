import { Module } from '@nestjs/common';
import { ReasoningModule } from '#features/reasoning';
import { CodeStoreModule } from '#platform/code-store';
import { VectorsModule } from '#platform/vectors';
import { DriftHandler } from './drift.handler.js';
import { Graphs } from './graphs.js';
import { ImpactHandler } from './impact.handler.js';
import { Learnings } from './learning/learnings.js';
import { Meanings } from './meanings.js';
import { PassageTable } from './passage-table.js';
import { RankingHandlers } from './ranking.handlers.js';
import { ReadHandler } from './read.handler.js';
import { UpkeepHandlers } from './upkeep.handlers.js';
import { Visits } from './visits.js';

@Module({
  imports: [CodeStoreModule, ReasoningModule, VectorsModule],
  providers: [
    Graphs,
    Learnings,
    Meanings,
    PassageTable,
    Visits,
    DriftHandler,
    ImpactHandler,
    RankingHandlers,
    ReadHandler,
    UpkeepHandlers,
  ],
})
export class CodeGraphModule {}
