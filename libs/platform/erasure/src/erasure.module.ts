import { Module, type OnModuleInit } from '@nestjs/common';
import { Database, sqlMigration } from '#platform/database';

// Some events are not tagged with their own id, such as an edge's. Their stream finds them, and by an index.
const eraseByStream = sqlMigration(
  'EraseByStream1798675200070',
  `CREATE OR REPLACE FUNCTION erase_event_text(in_workspace text, subject text) RETURNS bigint LANGUAGE plpgsql AS $$
  DECLARE
    doomed bigint[];
    erased bigint;
  BEGIN
    PERFORM set_config('fleetmind.erasing', 'on', true);
    IF EXISTS (SELECT FROM events WHERE workspace = in_workspace AND stream = subject) THEN
      doomed := ARRAY(SELECT position FROM events WHERE workspace = in_workspace AND stream = subject);
    ELSE
      doomed := ARRAY(SELECT position FROM events WHERE workspace = in_workspace AND subject = ANY (subjects));
    END IF;
    WITH blanked AS (
      UPDATE events SET text = NULL
      WHERE workspace = in_workspace AND position = ANY (doomed) AND text IS NOT NULL
      RETURNING command_id
    ), forgotten AS (
      UPDATE commands SET arguments_hash = '' WHERE workspace = in_workspace AND id IN (SELECT command_id FROM blanked)
    )
    SELECT count(*) INTO erased FROM blanked;
    PERFORM set_config('fleetmind.erasing', 'off', true);
    RETURN erased;
  END $$`,
);

/** With it, a decider's `erases` may name streams. What is no stream's name is taken as a subject. */
@Module({})
export class ErasureModule implements OnModuleInit {
  constructor(private readonly database: Database) {}

  onModuleInit(): Promise<void> {
    return this.database.migrate([eraseByStream]);
  }
}
