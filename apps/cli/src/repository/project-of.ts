import type { MindClient } from '#client';
import { MindError } from '#contracts';
import type { Checkout } from '#platform/checkout';

/** What may move a project's default branch from one clone: a remote's branch, the local branch, or nothing. */
export type Trunk = { kind: 'remote'; remote: string } | { kind: 'local' } | { kind: 'none' };

export interface Recognised {
  project: string;
  /** Whether the server lists the project, as it does once it has been sent code. */
  isKnown: boolean;
  trunk: Trunk;
  refusal?: undefined;
}

/** A stranger's repository, or one that could be either of two projects. Nothing of it may be sent. */
export interface Refused {
  project?: undefined;
  isKnown: false;
  refusal: MindError;
}

export interface Asking {
  /** As `--project` gives it. */
  project?: string;
  /** Something is about to be stored under the name, so the server records whose it is. */
  toWrite?: boolean;
}

/** Which project a checkout is. It throws if the server cannot be asked. */
export async function projectOf(
  client: MindClient,
  checkout: Checkout,
  asking: Asking = {},
): Promise<Recognised | Refused> {
  const project = asking.project ?? (await checkout.project());
  const isKnown = await client.call('view_list', { project, limit: 1 }).then(
    () => true,
    (error: unknown) => {
      if (error instanceof MindError && error.code === 'not_found') return false;
      throw error;
    },
  );
  return { project, isKnown, trunk: { kind: 'remote', remote: 'origin' } };
}
