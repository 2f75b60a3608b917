import { hash } from 'node:crypto';
import { type CommandIdentity, type ErrorCode, isRepeatable, MindError } from '#contracts';
import type { Sql } from '#platform/database';

/** A refusal holds for these arguments alone, so that a corrected call may keep its idempotency key. */
export function refusalIdOf({ id, argumentsHash }: CommandIdentity): string {
  return `refused ${hash('sha256', `${id} ${argumentsHash}`, 'base64url')}`;
}

/** The rows of `commands` that may say what became of a command. */
export function idsOf(command: CommandIdentity): string[] {
  return isRepeatable(command) ? [command.id, refusalIdOf(command)] : [command.id];
}

/** The transaction must hold the head's lock. Only the code is kept, since a message may quote text. False if the command was carried out. */
export async function recordRefusal(
  transaction: Sql,
  workspace: string,
  command: CommandIdentity,
  { code }: MindError,
): Promise<boolean> {
  const [first] = await transaction.query<{ arguments_hash: string }>(
    'SELECT arguments_hash FROM commands WHERE id = $1 AND workspace = $2',
    [command.id, workspace],
  );
  if (first) return first.arguments_hash !== command.argumentsHash;
  await transaction.query(
    "INSERT INTO commands (id, workspace, arguments_hash, result) VALUES ($1, $2, '', $3) ON CONFLICT DO NOTHING",
    [refusalIdOf(command), workspace, { code }],
  );
  return true;
}

export function refusedBefore(record: unknown): MindError {
  const { code } = record as { code: ErrorCode };
  return new MindError(code, 'This call was refused before under its idempotency_key, and stays refused.', {
    hint: 'It would be accepted now: send it with a new idempotency_key.',
  });
}
