import { SERVICES } from '#contracts';
import { gatewayFront, GatewayModule } from '#features/gateway';
import { MemoryModule } from '#features/memory';
import { runServices } from '#platform/runtime';

export function start(): Promise<void> {
  const createFront = gatewayFront({ greets: true });
  return runServices({
    name: 'solo',
    services: SERVICES,
    modules: [GatewayModule, MemoryModule],
    createFront,
  });
}
