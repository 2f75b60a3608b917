import { isSameServer, serverFor } from '../setup/saved-key.js';
import { type CheckoutIdentity, expectedIdentity } from './checkouts.js';
import { checkoutAround, realPath } from './folders.js';
import { type Asker, firstSeat, leaseOf, seatsByPreference, toolAmong } from './kinship.js';
import { allLeases, type Lease, liveLeases, seatRecords, type Speaker, speakerOf } from './leases.js';
import { type Ancestor, ancestorsOfThisProcess, isSameProcess } from './processes.js';
import { isKeyShared, speakerAt } from './speaker.js';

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
  /** The tool's ids of the hook's subagent, if it has one, and then of its session. */
  conversations?: string[];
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
  const series = checkout.name;
  const holders = liveLeases(home).filter((lease) => lease.series === series && !lease.isLeaving);
  const preferred = seatsByPreference(ancestors, seatRecords(home, series));
  const seat = firstSeat(preferred, new Set(holders.map((lease) => lease.seat)));
  return speakerOf({ series, seat, speaker: speakerAt({ checkout, seat, isStranger }, env, home) }, home);
}

function whoseLease(lease: Lease, checkout: CheckoutIdentity, surroundings: HookSurroundings): Whose {
  const { env, home, isStranger } = surroundings;
  const knowsBetter =
    !lease.isRecognised && lease.speaker.defaultAgent && lease.checkoutName === checkout.name;
  const recognised = knowsBetter ? speakerAt({ checkout, seat: lease.seat, isStranger }, env, home) : {};
  return { speaker: speakerOf({ ...lease, speaker: { ...lease.speaker, ...recognised } }, home), lease };
}

/** The agent that a hook runs for. It writes nothing. */
export function whoseHook(surroundings: HookSurroundings): Whose {
  const { env, home, folder, isStarting, conversations } = surroundings;
  const checkout = identityAround(folder, home);
  const givenName = env.MIND_AGENT?.trim();
  const leases = leasesOfServer(surroundings).filter((lease) => !givenName || lease.givenName === givenName);
  const [only, ...others] = leases;
  // Outside Linux it takes another program to learn of ancestors, so they are asked for only where there is a choice.
  const isPlain = !isStarting && others.length === 0 && only?.checkoutName === checkout.name;
  if (isPlain) return whoseLease(only, checkout, surroundings);

  const hasChoice = leases.length > 0 || seatRecords(home, checkout.name).length > 1;
  const ancestors = hasChoice ? ancestorsOfThisProcess() : [];
  const asker: Asker = {
    kind: isStarting ? 'starting hook' : 'hook',
    checkoutName: checkout.name,
    ancestors,
    conversations,
  };
  const lease = leaseOf(asker, leases);
  if (lease) return whoseLease(lease, checkout, surroundings);
  return { speaker: givenName ? { agent: givenName } : nextSpeaker(checkout, ancestors, surroundings) };
}

/** The lease of the agent in whose shell a command runs. Undefined in a person's own terminal. */
export function leaseOfCommand(surroundings: Surroundings): Lease | undefined {
  const { env, home, folder } = surroundings;
  if (!isKeyShared(env, home)) return undefined;
  // Codex runs commands in a sandbox from which no other process can be seen, and tells them its conversation.
  const conversation = env.CODEX_THREAD_ID;
  const heard = conversation && allLeases(home).find((lease) => lease.conversations.includes(conversation));
  if (heard) return heard;

  const leases = leasesOfServer(surroundings).filter((lease) => lease.isRecognised);
  if (leases.length === 0) return undefined;
  const ancestors = ancestorsOfThisProcess();
  const lease = leaseOf(
    { kind: 'command', checkoutName: identityAround(folder, home).name, ancestors },
    leases,
  );
  // A program that starts both a bridge and a command, with no shell between, runs the command for itself.
  const isDirect = lease && isSameProcess(ancestors[0], toolAmong(lease.ancestors)) && !conversation;
  return isDirect ? undefined : lease;
}
