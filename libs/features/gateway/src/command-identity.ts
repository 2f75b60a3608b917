import { hash, randomUUID } from 'node:crypto';
import { stringify as canonicalJson } from 'safe-stable-stringify';
import { type Caller, type CommandIdentity, isRecord, type Operation } from '#contracts';
import { blankSecrets } from '#platform/secrets';

function hashOf(value: object): string {
  return hash('sha256', canonicalJson(value), 'base64url');
}

async function withSecretsBlanked(value: unknown): Promise<unknown> {
  if (typeof value === 'string') return (await blankSecrets(value)).text;
  if (!Array.isArray(value) && !isRecord(value)) return value;
  const fields: [string, unknown][] = [];
  for (const [name, field] of Object.entries(value)) fields.push([name, await withSecretsBlanked(field)]);
  return Array.isArray(value) ? fields.map(([, item]) => item) : Object.fromEntries(fields);
}

export async function identify(
  caller: Caller,
  operation: Operation,
  args: Record<string, unknown>,
  idempotencyKey?: string,
): Promise<CommandIdentity> {
  // Only the gateway's own retries can share a random id, and they share the arguments too.
  if (idempotencyKey === undefined) return { id: randomUUID(), argumentsHash: 'none' };
  // The hash is stored beside the rest of a file, where it would confirm a guess at that file's secret.
  const hashed = { ...args };
  for (const name of operation.screensItself ?? []) hashed[name] = await withSecretsBlanked(args[name]);
  return {
    id: hashOf([caller.workspace, caller.keyId, caller.agent, operation.name, idempotencyKey]),
    argumentsHash: hashOf(hashed),
  };
}
