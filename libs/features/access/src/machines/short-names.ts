import { Injectable } from '@nestjs/common';
import { covers, memSessionStart, type Operation } from '#contracts';
import { Presences } from '#platform/agents';
import { LogReader } from '#platform/event-log';
import type { SignedIn } from '../authenticator.js';
import type { Names } from '../identity.js';
import { Keyrings } from '../keyrings.js';

/**
 * Beside a solo server, a person's commands use the operator's key, while the agents use the machine's.
 * This lets `--agent-id planner` mean what `planner` means to those agents, unless someone goes by that very name.
 */
@Injectable()
export class ShortNames {
  constructor(
    private readonly presences: Presences,
    private readonly keyrings: Keyrings,
    private readonly reader: LogReader,
  ) {}

  async spelledOut(session: SignedIn, operation: Operation, names: Names): Promise<Names> {
    const { machine } = names;
    if (machine === undefined) return names;
    const named = names.named && (await this.meaningOf(session, operation, machine, names.named));
    const own = names.own && (await this.meaningOf(session, operation, machine, names.own));
    return { ...names, named, own };
  }

  private async meaningOf(
    session: SignedIn,
    operation: Operation,
    machine: string,
    typed: string,
  ): Promise<string> {
    if (session.machines?.isMachinesAgent(typed)) return typed;
    const full = `${machine}/${typed}`;
    if (!covers(session.key.agents, full)) return typed;

    const presences = await this.presences.of(session.workspace, [typed, full]);
    const seen = presences.map(({ agent }) => agent);
    if (seen.includes(typed)) return typed;
    if (seen.includes(full)) return full;
    // A session is often started before its agent is, and must then hold for that agent.
    if (operation !== memSessionStart) return typed;
    return (await this.isSomeones(session, typed)) ? typed : full;
  }

  private async isSomeones({ workspace, head }: SignedIn, name: string): Promise<boolean> {
    const { keys } = await this.keyrings.at(workspace, head);
    const granted = [...keys.values()].flatMap((key) => (key.revoked ? [] : key.agents));
    const madeForSomeone = granted.filter((glob) => glob !== '*');
    if (covers(madeForSomeone, name)) return true;
    return (await this.reader.count(workspace, { agent: name })) > 0;
  }
}
