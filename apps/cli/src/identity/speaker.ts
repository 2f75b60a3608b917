import { machinePrefix, savedKeyIn, serverFor } from '../setup/saved-key.js';
import type { CheckoutIdentity } from './checkouts.js';
import type { Speaker } from './leases.js';
import { nameAtSeat } from './names.js';

export interface Seated {
  checkout: Pick<CheckoutIdentity, 'name' | 'token'>;
  seat: number;
  /** Its repository is not the workspace's to know of, and so neither is the name of its folder. */
  isStranger: boolean;
}

/** A key that someone put in `MIND_KEY` says who its agent is. The keys in a home are shared by all the machine's agents. */
export function isKeyShared(env: NodeJS.ProcessEnv, home: string): boolean {
  const { key } = serverFor(env, home);
  return key !== env.MIND_KEY?.trim() || key === savedKeyIn(home)?.key;
}

/** Who the bridge at a seat speaks as, if nobody has given it a name. */
export function speakerAt(
  { checkout, seat, isStranger }: Seated,
  env: NodeJS.ProcessEnv,
  home: string,
): Speaker {
  if (!isKeyShared(env, home)) return {};
  const name = isStranger ? `checkout-${checkout.token.slice(0, 6)}` : checkout.name;
  return { defaultAgent: `${machinePrefix(env, home)}/${nameAtSeat(name, seat)}` };
}
