import type { Decider } from '#platform/event-log';
import { folded, lockEvent, type LocksById, streamsOf } from '../lock-state.js';
import { type KeepLock, kept, type LapseLock, reasonToLapse } from './terms.js';

export const keepLock: Decider<LocksById, KeepLock, { renewed: boolean }> = {
  ...folded,
  reads: ({ id }) => ({ streams: streamsOf(id) }),
  decide(locks, command) {
    const lock = locks.get(command.id);
    const renewed = lock && kept(lock, command);
    return {
      events: renewed ? [lockEvent('lock.kept', renewed)] : [],
      result: { renewed: Boolean(renewed) },
    };
  },
};

export const lapseLock: Decider<LocksById, LapseLock, { lapsed: boolean }> = {
  ...folded,
  reads: ({ id }) => ({ streams: streamsOf(id) }),
  decide(locks, command) {
    const lock = locks.get(command.id);
    const lapsed = lock && reasonToLapse(lock, command);
    if (!lapsed) return { events: [], result: { lapsed: false } };
    return {
      events: [lockEvent('lock.lapsed', { ...lock, lapsed, expires_at: command.now })],
      result: { lapsed: true },
    };
  },
};
