import { AsyncLocalStorage } from 'node:async_hooks';

// A flag, not mere presence: timers started inside a transaction inherit its context after it has ended.
const scope = new AsyncLocalStorage<{ open: boolean }>();

export async function asTransaction<Result>(work: () => Promise<Result>): Promise<Result> {
  const transaction = { open: true };
  try {
    return await scope.run(transaction, work);
  } finally {
    transaction.open = false;
  }
}

/** PGlite has one connection, so this would deadlock there. It throws on Postgres too, to be found early. */
export function refuseInsideTransaction(action: string): void {
  if (scope.getStore()?.open) throw new Error(`${action} is not allowed inside a transaction`);
}
