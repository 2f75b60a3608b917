import { sqlMigration } from '#platform/database';
import { STAY_ENDS_MS } from './presence.js';

/** An agent's name stays known for this long, so that mail to it is not taken for a typo. */
export const KEPT = "interval '30 days'";
export const TASK_KEPT = "interval '12 hours'";

/** In an upsert: the stored row's stay has ended. */
export const WAS_AWAY = `greatest(presence.worked_at, presence.checked_in_at) < now() - interval '${STAY_ENDS_MS} milliseconds'`;

const createActivity = sqlMigration(
  'Activity1798156800004',
  `CREATE TABLE activity (
     workspace text NOT NULL,
     agent text NOT NULL,
     last_seen timestamptz NOT NULL,
     PRIMARY KEY (workspace, agent)
   );
   CREATE INDEX activity_by_time ON activity (workspace, last_seen)`,
);

// It takes the place of `activity`, which stays as it is: during an upgrade, older replicas still write there.
const createPresence = sqlMigration(
  'Presence1798675200091',
  `CREATE TABLE presence (
     workspace text COLLATE "C" NOT NULL,
     agent text COLLATE "C" NOT NULL,
     -- Empty for calls that named none.
     project text COLLATE "C" NOT NULL,
     since bigint NOT NULL,
     machine text,
     tool text,
     branch text,
     checkout text,
     task text,
     task_at timestamptz,
     worked_at timestamptz,
     checked_in_at timestamptz,
     left_at timestamptz,
     PRIMARY KEY (workspace, agent, project)
   ) WITH (fillfactor = 50);
   INSERT INTO presence (workspace, agent, project, since, worked_at)
   SELECT workspace, agent, '', 0, last_seen FROM activity`,
);

export const PRESENCE_MIGRATIONS = [createActivity, createPresence];
