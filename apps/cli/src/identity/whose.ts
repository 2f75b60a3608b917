import { isSameServer, serverFor } from '../setup/saved-key.js';
import { type CheckoutIdentity, expectedIdentity } from './checkouts.js';
import { checkoutAround, realPath } from './folders.js';
import { type Asker, firstSeat, leaseOf, seatsByPreference } from './kinship.js';
import { type Lease, liveLeases, seatRecords, type Speaker } from './leases.js';
import { type Ancestor, ancestorsOfThisProcess } from './processes.js';
import { speakerAt } from './speaker.js';

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  home: string;
  /** The working directory. */
  folder: string;
}

export interface HookSurroundings extends Surroundings {
  /** Its tool is just starting, so its bridge may have no lease yet. Not so after a compaction or a `/clear`. */
  isStarting: boolean;
  /** Whether the folder's repository is one that the workspace may not know of. */
  isStranger: boolean;
}

export interface Whose {
  speaker: Speaker;
  /** Undefined if its bridge does not run, or not yet. `speaker` is then who that bridge would be. */
  lease?: Lease;
}

function identityAround(folder: string, home: string): CheckoutIdentity {
  return expectedIdentity(checkoutAround(folder) ?? { root: realPath(folder) }, home);
}

function leasesOfServer({ env, home }: Surroundings): Lease[] {
  const { url } = serverFor(env, home);
  return liveLeases(home).filter((lease) => URL.canParse(url) && isSameServer(lease.url, url));
}

/** Who a bridge would be if the process with these ancestors started one now. */
function nextSpeaker(
  checkout: CheckoutIdentity,
  ancestors: Ancestor[],
  { env, home, isStranger }: Omit<HookSurroundings, 'isStarting'>,
): Speaker {
  const holders = liveLeases(home).filter(
    (lease) => lease.checkoutName === checkout.name && !lease.givenName && !lease.isLeaving,
  );
  const records = seatRecords(home, checkout.name);
  const seat = firstSeat(seatsByPreference(ancestors, records), new Set(holders.map((lease) => lease.seat)));
  const sessionAgent = records.find((record) => record.seat === seat)?.sessionAgent;
  return sessionAgent ? { agent: sessionAgent } : speakerAt({ checkout, seat, isStranger }, env, home);
}

/** The agent that a hook runs for. It writes nothing. */
export function whoseHook(surroundings: HookSurroundings): Whose {
  const { env, home, folder, isStarting } = surroundings;
  const checkout = identityAround(folder, home);
  const givenName = env.MIND_AGENT?.trim();
  const leases = leasesOfServer(surroundings).filter((lease) => !givenName || lease.givenName === givenName);
  const [only, ...others] = leases;
  // Outside Linux it takes another program to learn of ancestors, so they are asked for only where there is a choice.
  const isPlain = !isStarting && others.length === 0 && only?.checkoutName === checkout.name;
  if (isPlain) return { speaker: only.speaker, lease: only };

  const hasChoice = leases.length > 0 || seatRecords(home, checkout.name).length > 1;
  const ancestors = hasChoice ? ancestorsOfThisProcess() : [];
  const asker: Asker = {
    kind: isStarting ? 'starting hook' : 'hook',
    checkoutName: checkout.name,
    ancestors,
  };
  const lease = leaseOf(asker, leases);
  if (lease) return { speaker: lease.speaker, lease };
  return { speaker: givenName ? { agent: givenName } : nextSpeaker(checkout, ancestors, surroundings) };
}

/** The lease of the agent in whose shell a command runs. Undefined in a person's own terminal. */
export function leaseOfCommand(surroundings: Surroundings): Lease | undefined {
  const leases = leasesOfServer(surroundings);
  if (leases.length === 0) return undefined;
  const checkoutName = identityAround(surroundings.folder, surroundings.home).name;
  return leaseOf({ kind: 'command', checkoutName, ancestors: ancestorsOfThisProcess() }, leases);
}
