import type { MigrationInterface, QueryRunner } from 'typeorm';

export type Migration = new () => MigrationInterface;

/** A forward-only migration. TypeORM orders migrations by the 13-digit timestamp that ends their name. */
export function sqlMigration(name: string, sql: string): Migration {
  return class implements MigrationInterface {
    readonly name = name;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(sql);
    }

    down(): Promise<void> {
      return Promise.reject(new Error(`${name} cannot be reverted`));
    }
  };
}
