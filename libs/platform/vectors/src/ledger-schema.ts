import { sqlMigration } from '#platform/database';

const createLedger = sqlMigration(
  'VectorLedger1798156800002',
  `CREATE TABLE vector_spaces (
     id uuid PRIMARY KEY,
     corpus text NOT NULL,
     store text NOT NULL,
     model text NOT NULL,
     probe real[] NOT NULL,
     used_at timestamptz NOT NULL DEFAULT now()
   );
   CREATE TABLE vector_checkpoints (
     space uuid NOT NULL REFERENCES vector_spaces ON DELETE CASCADE,
     workspace text NOT NULL,
     position bigint NOT NULL DEFAULT 0,
     refused integer NOT NULL DEFAULT 0,
     worker uuid,
     leased_until timestamptz NOT NULL DEFAULT '-infinity',
     PRIMARY KEY (space, workspace)
   ) WITH (fillfactor = 20)`,
);

const nameRuns = sqlMigration(
  'VectorRuns1798156800020',
  'ALTER TABLE vector_checkpoints ADD run uuid NOT NULL DEFAULT gen_random_uuid()',
);

const markWrites = sqlMigration(
  'VectorMarks1798675200020',
  `ALTER TABLE vector_checkpoints
     ADD issued_mark bigint NOT NULL DEFAULT 0,
     ADD confirmed_mark bigint NOT NULL DEFAULT 0,
     ADD swept bigint NOT NULL DEFAULT 0;
   -- The ids of new spaces begin with this, which tells them from those of others who share the vector store.
   CREATE TABLE vector_owner AS SELECT left(gen_random_uuid()::text, 14) AS prefix`,
);

export const LEDGER_MIGRATIONS = [createLedger, nameRuns, markWrites];
