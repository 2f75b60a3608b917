import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Shelf } from '#platform/code-store';
import { Database, sqlMigration } from '#platform/database';

const createPulls = sqlMigration(
  'Pulls1798156800008',
  `CREATE TABLE pulls (
     workspace text NOT NULL,
     project text NOT NULL,
     at timestamptz NOT NULL,
     error text,
     PRIMARY KEY (workspace, project)
   )`,
);

export interface PullReport {
  at: string;
  error: string | null;
}

/** How each project's last pull went. It lives outside the log, so that a pull that finds nothing appends nothing. */
@Injectable()
export class PullReports implements OnModuleInit {
  constructor(private readonly database: Database) {}

  onModuleInit(): Promise<void> {
    return this.database.migrate([createPulls]);
  }

  async record({ workspace, project }: Shelf, error: string | null): Promise<void> {
    await this.database.query(
      'INSERT INTO pulls VALUES ($1, $2, now(), $3) ON CONFLICT (workspace, project) DO UPDATE SET at = now(), error = $3',
      [workspace, project, error],
    );
  }

  async of(workspace: string): Promise<Map<string, PullReport>> {
    const rows = await this.database.query<{ project: string; at: Date; error: string | null }>(
      'SELECT project, at, error FROM pulls WHERE workspace = $1',
      [workspace],
    );
    return new Map(rows.map(({ project, at, error }) => [project, { at: at.toISOString(), error }]));
  }
}
