import { SourcesModule } from '#features/sources';
import { runServices } from '#platform/runtime';

export function start(): Promise<void> {
  return runServices({ name: 'ingest', services: ['ingest'], modules: [SourcesModule] });
}
