import { ThreadsModule } from '#features/threads';
import { runServices } from '#platform/runtime';

export function start(): Promise<void> {
  return runServices({ name: 'threads', services: ['threads'], modules: [ThreadsModule] });
}
