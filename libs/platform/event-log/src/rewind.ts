import { randomUUID } from 'node:crypto';
import { type Head, LOG_STREAM, rewoundAt } from '#contracts';
import type { Sql } from '#platform/database';
import { LOCK_HEAD } from './group-commit.js';

const SKIPPED_AT_ONCE = 5_000;

const APPEND = `
  INSERT INTO events (workspace, position, stream, stream_version, topic, type, schema_version, data, subjects,
    key_id, agent, audience, at, command_id)
  SELECT $1::text, place, '${LOG_STREAM}', last.version + place - $2::bigint + 1, 'log', $4, 1, $5, '{}',
    'server', 'server', $6, $7, $8
  FROM generate_series($2::bigint, $3::bigint) AS place, (
    SELECT coalesce(max(stream_version), 0) AS version FROM events WHERE workspace = $1 AND stream = '${LOG_STREAM}'
  ) AS last`;

export interface Loss {
  /** The furthest position that is known to have been given out. */
  upTo: number;
  /** The time of an event that was lost. Whatever has been written in its place is later. */
  at: Date;
}

/**
 * Moves a log past every position that it has lost, and appends `log.rewound`. So positions only ever rise, and whoever
 * holds one, as a cursor or a version, misses nothing that comes after. Returns undefined if another replica has done it.
 */
export async function recordRewind(
  transaction: Sql,
  workspace: string,
  loss: Loss,
): Promise<{ kept: number } | undefined> {
  const [head] = await transaction.query<Head>(LOCK_HEAD, [workspace]);
  if (!head) throw new Error('the head row was not returned');
  if (rewoundAt(head) > loss.upTo) return undefined;

  const [lastKept] = await transaction.query<{ position: number }>(
    'SELECT position FROM events WHERE workspace = $1 AND position <= $2 AND at <= $3 ORDER BY position DESC LIMIT 1',
    [workspace, loss.upTo, loss.at],
  );
  const kept = lastKept?.position ?? 0;
  const command = [new Date(), randomUUID()];
  for (let first = head.position + 1; first <= loss.upTo; first += SKIPPED_AT_ONCE) {
    const last = Math.min(first + SKIPPED_AT_ONCE - 1, loss.upTo);
    await transaction.query(APPEND, [workspace, first, last, 'position.skipped', {}, 'nobody', ...command]);
  }
  const position = Math.max(head.position, loss.upTo) + 1;
  const data = { kept, lost_up_to: loss.upTo };
  await transaction.query(APPEND, [
    workspace,
    position,
    position,
    'log.rewound',
    data,
    'workspace',
    ...command,
  ]);
  await transaction.query('UPDATE log_heads SET position = $2, topics = $3 WHERE workspace = $1', [
    workspace,
    position,
    { ...head.topics, log: position },
  ]);
  return { kept };
}
