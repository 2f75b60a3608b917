import type { MindClient } from '#client';
import type { Service } from '#contracts';
import type { Random } from './random.js';
import type { Rig } from './rig.js';

export type Stage<Of extends Rig = Rig> = Of & {
  mishaps: string[];
  /** Its calls are not recorded. */
  admin: MindClient;
  /** Makes one recorded call to each service, and waits for the answers. */
  callEveryService(): Promise<unknown>;
  /** Keeps the agents' calls waiting while some work is done. */
  whileAgentsWait(work: () => Promise<void>): Promise<void>;
};

export interface Fault<Of extends Rig> {
  kind: string;
  target?: string;
  /** It has the cluster to itself, and only these services' calls may fail. */
  mayFail?: Service[];
  /** How long it lasts before it is healed. */
  lastsMs: number;
  inject(stage: Stage<Of>): unknown;
  heal?(stage: Stage<Of>): unknown;
}

export type Draw<Of extends Rig> = (random: Random) => Omit<Fault<Of>, 'kind'>;

/** Steps of one fault each, which go through some kinds in turn. */
export function inRounds<Of extends Rig>(
  draws: Record<string, Draw<Of>>,
  kinds: string[],
  random: Random,
  count: number,
): Fault<Of>[][] {
  return Array.from({ length: count }, (_, i) => {
    const kind = kinds[i % kinds.length] ?? '';
    const draw = draws[kind];
    if (!draw) throw new Error(`${kind} is not one of ${Object.keys(draws).join(', ')}`);
    return [{ kind, ...draw(random) }];
  });
}
