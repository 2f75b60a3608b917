import { machinePrefix } from '../setup/saved-key.js';
import type { CheckoutIdentity } from './checkouts.js';
import type { Speaker } from './leases.js';
import { nameAtSeat } from './names.js';

export interface Seated {
  checkout: Pick<CheckoutIdentity, 'name' | 'token'>;
  seat: number;
  /** Its repository is not the workspace's to know of, and so neither is the name of its folder. */
  isStranger: boolean;
}

/** Who the bridge at a seat speaks as, unless it is given a name or its key may not speak as this one. */
export function speakerAt(
  { checkout, seat, isStranger }: Seated,
  env: NodeJS.ProcessEnv,
  home: string,
): Speaker {
  const name = isStranger ? `checkout-${checkout.token.slice(0, 6)}` : checkout.name;
  return { defaultAgent: `${machinePrefix(env, home)}/${nameAtSeat(name, seat)}` };
}
