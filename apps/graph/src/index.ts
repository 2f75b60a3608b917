import { CodeGraphModule } from '#features/code-graph';
import { runServices } from '#platform/runtime';

export function start(): Promise<void> {
  return runServices({ name: 'graph', services: ['graph'], modules: [CodeGraphModule] });
}
