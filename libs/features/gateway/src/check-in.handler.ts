import { Injectable } from '@nestjs/common';
import { agentCheckIn, type Call, type ResultOf } from '#contracts';
import { CheckIns } from '#platform/agents';
import { Handles } from '#platform/bus';

@Injectable()
export class CheckInHandler {
  constructor(private readonly checkIns: CheckIns) {}

  @Handles(agentCheckIn)
  async checkIn(call: Call<typeof agentCheckIn>): Promise<ResultOf<typeof agentCheckIn>> {
    await this.checkIns.record(call);
    return { agent_id: call.caller.agent };
  }
}
