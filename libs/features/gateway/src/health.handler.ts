import { Injectable } from '@nestjs/common';
import { type Call, health, memoryStatus, messageOf, type ResultOf } from '#contracts';
import { Activity } from '#features/access';
import { asRefusal, Handles, OperationClient } from '#platform/bus';

@Injectable()
export class HealthHandler {
  constructor(
    private readonly services: OperationClient,
    private readonly activity: Activity,
  ) {}

  @Handles(health)
  async health(call: Call<typeof health>): Promise<ResultOf<typeof health>> {
    const { workspace } = call.caller;
    const [agents, { service: memory, embeddings }] = await Promise.all([
      this.activity.recent(workspace),
      this.services.call(memoryStatus, { ...call }).catch((error: unknown) => ({
        service: { state: 'down' as const, lag: null, error: messageOf(asRefusal(error)) },
        embeddings: null,
      })),
    ]);
    return {
      status: memory.state === 'up' && embeddings?.state !== 'down' ? 'ok' : 'degraded',
      workspace,
      position: call.head.position,
      ...agents,
      embeddings,
      // The call was signed in, so the gateway's keys are current.
      services: { gateway: { state: 'up', lag: 0 }, memory },
    };
  }
}
