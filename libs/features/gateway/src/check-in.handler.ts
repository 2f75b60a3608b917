import { Injectable } from '@nestjs/common';
import { agentCheckIn, type Call, type ResultOf } from '#contracts';
import { Activity } from '#platform/agents';
import { Handles } from '#platform/bus';

@Injectable()
export class CheckInHandler {
  constructor(private readonly activity: Activity) {}

  @Handles(agentCheckIn)
  async checkIn(call: Call<typeof agentCheckIn>): Promise<ResultOf<typeof agentCheckIn>> {
    await this.activity.checkIn(call);
    return { agent_id: call.caller.agent };
  }
}
