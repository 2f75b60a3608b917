import { MemoryModule } from '#features/memory';
import { runServices } from '#platform/runtime';

export function start(): Promise<void> {
  return runServices({ name: 'memory', services: ['memory'], modules: [MemoryModule] });
}
