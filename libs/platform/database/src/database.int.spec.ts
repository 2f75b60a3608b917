import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { DATABASES, gate, newPostgresDatabase, openDatabase, range } from '#tools/testing';
import { Database } from './database.js';
import { sqlMigration } from './migration.js';

const createNumbers = sqlMigration('Numbers1700000000000', 'CREATE TABLE numbers (n bigint)');

describe.each(DATABASES)('%s', (kind) => {
  let database, close;
  beforeAll(async () => {
    ({ database, close } = await openDatabase(kind));
    await database.migrate([createNumbers]);
  });
  afterAll(() => close());

  it('keeps exactly the committed ones of overlapping transactions', async () => {
    const attempt = (n) =>
      database.transaction(async (sql) => {
        await sql.query('INSERT INTO numbers VALUES ($1)', [n]);
        if (n % 2) throw new Error('roll back');
      });
    await Promise.allSettled(range(20).map(attempt));
    expect(await database.query('SELECT n FROM numbers ORDER BY n')).toEqual(
      range(10).map((i) => ({ n: 2 * i })),
    );
  });

  it('applies a migration once, and a later one of another owner with an earlier timestamp too', async () => {
    await database.migrate([createNumbers]);
    await database.migrate([sqlMigration('Older1600000000000', 'CREATE TABLE older (n int)')]);
    expect(await database.query('SELECT name FROM migrations ORDER BY id')).toEqual([
      { name: 'Numbers1700000000000' },
      { name: 'Older1600000000000' },
    ]);
  });

  it('refuses a second connection inside a transaction at once', async () => {
    await expect(database.transaction(() => database.query('SELECT 1'))).rejects.toThrow(
      'not allowed inside a transaction',
    );
    await expect(database.transaction(() => database.transaction(async () => 1))).rejects.toThrow(
      'not allowed inside',
    );
  });

  it('lets work that began in a transaction query after it has ended', async () => {
    const ended = gate();
    let later;
    await database.transaction(
      async () => void (later = ended.opened.then(() => database.query('SELECT 1 AS one'))),
    );
    ended.open();
    expect(await later).toEqual([{ one: 1 }]);
  });
});

it('migrates once when replicas start together', async () => {
  const url = await newPostgresDatabase();
  const replicas = await Promise.all(range(4).map(() => Database.open({ MIND_DATABASE_URL: url })));
  onTestFinished(() => Promise.all(replicas.map((replica) => replica.close())));
  await Promise.all(replicas.map((replica) => replica.migrate([createNumbers])));
  expect(await replicas[0].query('SELECT count(*) FROM migrations')).toEqual([{ count: 1 }]);
});

it('outlives the loss of its connections, even inside a transaction', async () => {
  const { database, close } = await openDatabase('Postgres');
  onTestFinished(close);
  await expect(
    database.transaction((sql) => sql.query('SELECT pg_terminate_backend(pg_backend_pid())')),
  ).rejects.toThrow();
  await expect.poll(() => database.query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
});
