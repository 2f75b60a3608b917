import type { Head } from '#contracts';

/** One event that a process has known of. Its time tells it from another event at the same position. */
export interface Mark {
  position: number;
  at: string;
}

export interface HeadRow extends Omit<Head, 'at'> {
  at: Date | null;
  /** The time of the first mark that is no longer in the log. */
  lost_at: Date | null;
}

/** The columns of a `HeadRow`, from `log_heads AS head`. `marks` is an SQL expression for a JSON list. */
export function headColumns(marks: string): string {
  return `head.position, head.topics, time_of_event(head.workspace, head.position) AS at, (
    SELECT min(mark.at) FROM jsonb_to_recordset(${marks}) AS mark (position bigint, at timestamptz)
    WHERE time_of_event(head.workspace, mark.position) IS DISTINCT FROM mark.at
  ) AS lost_at`;
}

export function headOf({ position, topics, at }: HeadRow): Head {
  return { position, topics, ...(at && { at: at.toISOString() }) };
}
