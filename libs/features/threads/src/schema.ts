import { sqlMigration } from '#platform/database';

export const createThreads = sqlMigration(
  'Threads1798156800013',
  `CREATE TABLE threads (
     workspace text COLLATE "C" NOT NULL,
     generation integer NOT NULL,
     id text COLLATE "C" NOT NULL,
     subject text,
     path text,
     project text,
     creator text NOT NULL,
     members text[] NOT NULL,
     archived boolean NOT NULL,
     created_at timestamptz NOT NULL,
     changed_at timestamptz NOT NULL,
     posted_at timestamptz NOT NULL,
     last_seq integer NOT NULL,
     PRIMARY KEY (workspace, generation, id)
   ) WITH (fillfactor = 50);
   CREATE INDEX threads_by_member ON threads USING gin (members) WITH (fastupdate = off);
   CREATE INDEX threads_with_path ON threads (workspace, generation) WHERE path IS NOT NULL;

   -- Bodies stay in the log alone. Each index spells its thread differently, so that a query can use only the one that
   -- is meant for it, even before the table has statistics.
   CREATE TABLE thread_messages (
     workspace text COLLATE "C" NOT NULL,
     generation integer NOT NULL,
     thread text COLLATE "C" NOT NULL,
     seq integer NOT NULL,
     id text COLLATE "C" NOT NULL,
     position bigint NOT NULL,
     author text COLLATE "C" NOT NULL,
     -- Its number among its author's in this thread, from which unread counts follow by subtraction.
     own_seq integer NOT NULL,
     at timestamptz NOT NULL,
     subject text NOT NULL,
     tags text[] NOT NULL,
     reply_to text,
     body_len integer NOT NULL,
     PRIMARY KEY (thread, workspace, generation, seq)
   );
   CREATE INDEX thread_messages_by_id ON thread_messages (id);
   CREATE INDEX thread_messages_by_author ON thread_messages ((thread || ' ' || author), (generation::text || ' ' || workspace), seq);
   CREATE INDEX thread_messages_by_position ON thread_messages ((thread || workspace || ' ' || generation::text), position);
   CREATE INDEX thread_messages_by_time ON thread_messages ((generation::text || thread || workspace), at, seq);

   CREATE TABLE thread_readers (
     workspace text COLLATE "C" NOT NULL,
     generation integer NOT NULL,
     thread text COLLATE "C" NOT NULL,
     agent text COLLATE "C" NOT NULL,
     read_seq integer NOT NULL,
     posts integer NOT NULL,
     PRIMARY KEY (thread, workspace, generation, agent)
   ) WITH (fillfactor = 50)`,
);

export const noteRemovedMembers = sqlMigration(
  'RemovedMembers1798675200072',
  `ALTER TABLE threads ADD removed text[] NOT NULL DEFAULT '{}';

   WITH changes AS (
     SELECT workspace, data ->> 'id' AS id, position, agent, data -> 'members' AS members,
       lag(data -> 'members') OVER (PARTITION BY workspace, stream ORDER BY position) AS earlier
     FROM events WHERE topic = 'threads'
   ), last_exits AS (
     SELECT DISTINCT ON (workspace, id, member) workspace, id, member, agent
     FROM changes, jsonb_array_elements_text(earlier) AS member WHERE NOT jsonb_exists(members, member)
     ORDER BY workspace, id, member, position DESC
   ), removals AS (
     SELECT workspace, id, array_agg(member) AS agents FROM last_exits WHERE member <> agent GROUP BY workspace, id
   )
   UPDATE threads SET removed = ARRAY(SELECT unnest(agents) EXCEPT SELECT unnest(members))
   FROM removals WHERE threads.workspace = removals.workspace AND threads.id = removals.id`,
);

// The column may be null, since older replicas go on adding rows without it during an upgrade.
export const addProjectAddresses = sqlMigration(
  'ProjectAddresses1798675200092',
  `ALTER TABLE threads ADD addresses text[];

   -- When, by the log's position, the mail to a project's address was first dealt with up to each message.
   CREATE TABLE thread_handlings (
     workspace text COLLATE "C" NOT NULL,
     generation integer NOT NULL,
     thread text COLLATE "C" NOT NULL,
     address text COLLATE "C" NOT NULL,
     seq integer NOT NULL,
     position bigint NOT NULL,
     PRIMARY KEY (thread, workspace, generation, address, seq)
   )`,
);

export const addOrchestrators = sqlMigration(
  'ThreadOrchestrators1798675200093',
  `ALTER TABLE threads ADD orchestrator text;
   CREATE INDEX threads_by_orchestrator ON threads (orchestrator) WHERE orchestrator IS NOT NULL`,
);
