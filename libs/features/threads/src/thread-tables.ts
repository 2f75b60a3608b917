import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Caller, type Head, isGlob, likePatterns } from '#contracts';
import { Database } from '#platform/database';
import { liveRowsOf, Projector } from '#platform/event-log';
import { createThreads, noteRemovedMembers } from './schema.js';
import type { Thread } from './thread.js';
import { threadsProjection } from './threads.projection.js';

const LIVE = liveRowsOf(threadsProjection);
const REACHED = `${LIVE} AND (project IS NULL OR project LIKE ANY ($2))`;

export interface ThreadRow extends Thread {
  workspace: string;
  generation: number;
  created_at: Date;
  posted_at: Date;
  last_seq: number;
  /** Those whom another agent took out. They cannot come back by themselves. */
  removed: string[];
}

export interface MessageRow {
  id: string;
  thread: string;
  seq: number;
  position: number;
  author: string;
  at: Date;
  subject: string;
  tags: string[];
  reply_to: string | null;
  body_len: number;
}

export interface MailFilter {
  thread?: string;
  project?: string;
}

/** The number of a thread's last message up to the log position in `$6`. */
const SEQ_AT_CURSOR = `coalesce((
  SELECT seq FROM thread_messages WHERE thread || workspace || ' ' || generation::text = box.id || $1 || ' ' || box.generation::text
  AND position <= $6 ORDER BY position DESC LIMIT 1
), 0)`;

/** Each thread of the agent in `$3` that has mail for it: all after what it has read, less its own. */
const BOXES = `
  SELECT id, joined.generation, coalesce(read_seq, 0) AS read_seq,
    last_seq - coalesce(read_seq, 0) - coalesce(posts, 0) + coalesce((
      SELECT own_seq FROM thread_messages
      WHERE thread || ' ' || author = joined.id || ' ' || $3
      AND generation::text || ' ' || workspace = joined.generation::text || ' ' || $1 AND seq <= read_seq ORDER BY seq DESC LIMIT 1
    ), 0) AS unread
  FROM (
    SELECT * FROM threads WHERE ${REACHED} AND members @> ARRAY[$3::text] AND ($4::text IS NULL OR id = $4)
    AND ($5::text IS NULL OR project IS NULL OR project = $5)
  ) AS joined LEFT JOIN LATERAL (
    SELECT read_seq, posts FROM thread_readers
    WHERE thread = joined.id AND workspace = $1 AND generation = joined.generation AND agent = $3 OFFSET 0
  ) AS reader ON true
  WHERE last_seq > coalesce(read_seq, 0)`;

/** Every query is bounded by the key's projects. Whoever asks for a thread's messages has checked its membership. */
@Injectable()
export class ThreadTables implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly projector: Projector,
  ) {}

  onModuleInit(): Promise<void> {
    return this.database.migrate([createThreads, noteRemovedMembers]);
  }

  reach(workspace: string, head: Head): Promise<void> {
    return this.projector.reach(threadsProjection, workspace, head);
  }

  /** Those with a member that the globs match, and on request all that have a path. The most recently used come first. */
  threads(
    { workspace, projects }: Caller,
    wanted: { members: string[]; withPath?: boolean; called?: string; ids?: string[] },
  ): Promise<ThreadRow[]> {
    const hasGlobs = wanted.members.some(isGlob);
    const isMember = hasGlobs
      ? 'EXISTS (SELECT FROM unnest(members) AS member WHERE member LIKE ANY ($3))'
      : 'members && $3';
    return this.database.query(
      `SELECT * FROM threads WHERE ${REACHED} AND (${isMember} ${wanted.withPath ? 'OR path IS NOT NULL' : ''})
       AND ($4::text IS NULL OR id = $4 OR lower(subject) = lower($4)) AND ($5::text[] IS NULL OR id = ANY ($5))
       ORDER BY posted_at DESC, id`,
      [
        workspace,
        likePatterns(projects),
        hasGlobs ? likePatterns(wanted.members) : wanted.members,
        wanted.called,
        wanted.ids,
      ],
    );
  }

  /** Whoever is in it. */
  async thread({ workspace, projects }: Caller, id: string): Promise<ThreadRow | undefined> {
    const sql = `SELECT * FROM threads WHERE ${REACHED} AND id = $3`;
    const [row] = await this.database.query<ThreadRow>(sql, [workspace, likePatterns(projects), id]);
    return row;
  }

  /** One statement, so that the count and the page agree. */
  async unread(
    caller: Caller,
    { thread, project }: MailFilter,
    after: number,
    limit: number,
  ): Promise<{ unread: number; rows: MessageRow[] }> {
    const rows = await this.database.query<(MessageRow | { id: null }) & { unread: number }>(
      `WITH box AS (${BOXES})
       SELECT page.*, total.unread FROM (SELECT coalesce(sum(unread), 0)::integer AS unread FROM box) AS total LEFT JOIN (
         SELECT message.* FROM box, LATERAL (
           SELECT * FROM thread_messages WHERE thread = box.id AND workspace = $1 AND generation = box.generation
           AND seq > greatest(box.read_seq, ${SEQ_AT_CURSOR}) AND author <> $3 ORDER BY seq LIMIT least(box.unread, $7)
         ) AS message ORDER BY position LIMIT $7
       ) AS page ON true ORDER BY position`,
      [caller.workspace, likePatterns(caller.projects), caller.agent, thread, project, after, limit],
    );
    return { unread: rows[0]?.unread ?? 0, rows: rows.filter((row) => row.id !== null) };
  }

  history(
    { id, workspace, generation }: ThreadRow,
    since: Date,
    afterSeq: number,
    limit: number,
  ): Promise<MessageRow[]> {
    return this.database.query(
      `SELECT * FROM thread_messages WHERE thread = $1 AND workspace = $7 AND generation = $2 AND seq > $3::bigint AND seq >= (
         SELECT seq FROM thread_messages WHERE generation::text || thread || workspace = $6 AND at >= $4 ORDER BY at, seq LIMIT 1
       ) ORDER BY seq LIMIT $5`,
      [id, generation, afterSeq, since, limit, `${generation}${id}${workspace}`, workspace],
    );
  }

  /** Whoever they belong to, in the log's order. */
  messages(workspace: string, ids: string[]): Promise<MessageRow[]> {
    return this.database.query(
      `SELECT * FROM thread_messages WHERE ${LIVE} AND id = ANY ($2) ORDER BY position`,
      [workspace, ids],
    );
  }

  /** Those of the agents that may have mail. */
  async withMail(workspace: string, agents: string[]): Promise<string[]> {
    const rows = await this.database.query<{ member: string }>(
      `SELECT DISTINCT member FROM threads, unnest(members) AS member WHERE ${LIVE} AND members && $2 AND member = ANY ($2)
       AND last_seq > coalesce((
         SELECT read_seq FROM thread_readers
         WHERE thread = threads.id AND workspace = $1 AND generation = threads.generation AND agent = member
       ), 0)`,
      [workspace, agents],
    );
    return rows.map(({ member }) => member);
  }

  async idleSince(workspace: string, moment: Date): Promise<string[]> {
    const sql = `SELECT id FROM threads WHERE ${LIVE} AND NOT archived AND greatest(posted_at, changed_at) < $2`;
    return (await this.database.query<{ id: string }>(sql, [workspace, moment])).map(({ id }) => id);
  }
}
