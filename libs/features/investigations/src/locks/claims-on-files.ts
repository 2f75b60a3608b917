import { Injectable } from '@nestjs/common';
import {
  type Call,
  type Caller,
  type ClaimHint,
  claimsOnFiles,
  covers,
  HINTED,
  type ResultOf,
  viewPath,
} from '#contracts';
import { Handles } from '#platform/bus';
import { type Lock, LockBooks } from '#platform/claims';
import { spotOf } from '#platform/languages';
import { mapPaced } from '#platform/pacing';
import { isSameWorker } from './lock.deciders.js';

export interface Editor extends Pick<Caller, 'agent' | 'agents' | 'isUnnamed' | 'signature'> {
  checkouts: string[];
}

/**
 * An agent may give a name in its calls that its hooks never learn. So to an editor without a name, any claim that its
 * key could have taken from its checkout is its own.
 */
function isOwn(lock: Lock, { agent, agents, isUnnamed, signature = agent, checkouts }: Editor): boolean {
  if (isUnnamed && lock.checkout !== null && checkouts.includes(lock.checkout))
    return covers(agents, lock.holder);
  const places = checkouts.length > 0 ? checkouts : [null];
  return [agent, signature].some((holder) =>
    places.some((checkout) => isSameWorker(lock, { holder, checkout })),
  );
}

/** The claims that others have on some files, or on symbols in them. */
export function claimsAgainst(editor: Editor, paths: string[], locks: Lock[], now: number): ClaimHint[] {
  return locks
    .filter((lock) => lock.exclusive && !isOwn(lock, editor))
    .flatMap(({ id, roots, expires_at }) => {
      const spots = roots.map(spotOf);
      const seconds_left = Math.ceil((Date.parse(expires_at) - now) / 1_000);
      return paths.flatMap((path) => {
        const there = spots.filter((spot) => spot.path === path);
        const whole = there.some(({ name }) => name === undefined);
        return there.length > 0 ? [{ lock_id: id, path, whole, seconds_left }] : [];
      });
    });
}

@Injectable()
export class ClaimsOnFilesHandler {
  constructor(private readonly books: LockBooks) {}

  @Handles(claimsOnFiles)
  async claims(call: Call<typeof claimsOnFiles>): Promise<ResultOf<typeof claimsOnFiles>> {
    const { caller, head, homeProject = '', args } = call;
    const { paths = [], checkouts = [] } = args;
    const locks = (await this.books.at(caller.workspace, head)).liveIn(homeProject);
    const files = paths.flatMap((path) => viewPath(path) ?? []);
    const editor = { ...caller, checkouts };
    const now = Date.now();
    const claims = await mapPaced(locks, (lock) => claimsAgainst(editor, files, [lock], now));
    return { claims: claims.flat().slice(0, HINTED.claims) };
  }
}
