import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Caller, type Head, isGlob, likePatterns } from '#contracts';
import { type Reader, sharedNamesOf } from '#platform/agents';
import { Database } from '#platform/database';
import { liveRowsOf, Projector } from '#platform/event-log';
import { addOrchestrators, addProjectAddresses, createThreads, noteRemovedMembers } from './schema.js';
import { isReadBy, type Readers, type Thread } from './thread.js';
import { threadsProjection } from './threads.projection.js';

export const LIVE = liveRowsOf(threadsProjection);
export const REACHED = `${LIVE} AND (project IS NULL OR project LIKE ANY ($2))`;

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

/** Every query is bounded by the key's projects. Whoever asks for a thread's messages has checked its membership. */
@Injectable()
export class ThreadTables implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly projector: Projector,
  ) {}

  onModuleInit(): Promise<void> {
    return this.database.migrate([createThreads, noteRemovedMembers, addProjectAddresses, addOrchestrators]);
  }

  reach(workspace: string, head: Head): Promise<void> {
    return this.projector.reach(threadsProjection, workspace, head);
  }

  /** Those that the caller reads as these members, and on request all that have a path. The most recently used come first. */
  async threads(
    reader: Reader,
    wanted: Readers & { withPath?: boolean; called?: string; ids?: string[] },
  ): Promise<ThreadRow[]> {
    const members = [...wanted.members, ...sharedNamesOf(reader)];
    const hasGlobs = members.some(isGlob);
    const isMember = hasGlobs
      ? 'EXISTS (SELECT FROM unnest(members) AS member WHERE member LIKE ANY ($3))'
      : 'members && $3';
    const rows = await this.database.query<ThreadRow>(
      `SELECT * FROM threads WHERE ${REACHED} AND (${isMember} OR orchestrator = $6 ${wanted.withPath ? 'OR path IS NOT NULL' : ''})
       AND ($4::text IS NULL OR id = $4 OR lower(subject) = lower($4)) AND ($5::text[] IS NULL OR id = ANY ($5))
       ORDER BY posted_at DESC, id`,
      [
        reader.workspace,
        likePatterns(reader.projects),
        hasGlobs ? likePatterns(members) : members,
        wanted.called,
        wanted.ids,
        wanted.orchestrator,
      ],
    );
    return rows.filter((row) => (wanted.withPath && row.path !== null) || isReadBy(row, reader, wanted));
  }

  /** Whoever is in it. */
  async thread({ workspace, projects }: Caller, id: string): Promise<ThreadRow | undefined> {
    const sql = `SELECT * FROM threads WHERE ${REACHED} AND id = $3`;
    const [row] = await this.database.query<ThreadRow>(sql, [workspace, likePatterns(projects), id]);
    return row;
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

  async idleSince(workspace: string, moment: Date): Promise<string[]> {
    const sql = `SELECT id FROM threads WHERE ${LIVE} AND NOT archived AND greatest(posted_at, changed_at) < $2`;
    return (await this.database.query<{ id: string }>(sql, [workspace, moment])).map(({ id }) => id);
  }
}
