import { cpSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { overwritePage, scratchFolder } from '#tools/stack';
import { Database } from '../database.js';
import { prepared } from '../sql.js';

const COUNT = prepared('SELECT count(*) FROM notes');
const files = {};
let filled;

async function open(home) {
  const database = await Database.open({ MIND_HOME: home });
  onTestFinished(() => database.close());
  return database;
}

function copyOf(original) {
  const home = scratchFolder('database');
  cpSync(original, home, { recursive: true });
  onTestFinished(() => rmSync(home, { recursive: true }));
  return home;
}

beforeAll(async () => {
  filled = scratchFolder('database');
  cpSync(inject('emptyHome'), filled, { recursive: true });
  const database = await Database.open({ MIND_HOME: filled });
  for (const table of ['notes', 'wiped', 'garbled', 'cut', 'long']) {
    await database.query(`CREATE TABLE ${table} (n int PRIMARY KEY, text text)`);
    await database.query(`ALTER TABLE ${table} ALTER text SET STORAGE EXTERNAL`);
    const length = table === 'long' ? 3_000 : 100;
    await database.query(`INSERT INTO ${table} SELECT generate_series(1, 1000), repeat('x', ${length})`);
  }
  const rows = await database.query(
    `SELECT relname, pg_relation_filepath(CASE relname WHEN 'long' THEN reltoastrelid ELSE oid END) AS path FROM pg_class`,
  );
  for (const { relname, path } of rows) files[relname] = join('database', path ?? '');
  await database.close();
});
afterAll(() => rmSync(filled, { recursive: true }));

it('finds a page that was wiped, garbled or cut off, in a table or among its long values', async () => {
  const home = copyOf(filled);
  overwritePage(join(home, files.wiped), 3);
  overwritePage(join(home, files.garbled), 3, 'x');
  overwritePage(join(home, files.long), 3);
  truncateSync(join(home, files.cut), 2 * 8_192);
  const database = await open(home);
  expect(database.damaged.toSorted()).toEqual(['cut', 'garbled', 'long', 'wiped']);
  expect(() => database.admitNewData()).toThrow('damaged');
});

it('takes an unused page for no damage, and makes a wiped index again', async () => {
  const home = copyOf(filled);
  overwritePage(join(home, files.notes), 30);
  overwritePage(join(home, files.notes_pkey), 1);
  const database = await open(home);
  expect(database.damaged).toEqual([]);
  expect(await database.query('SELECT n FROM notes WHERE n = 5')).toEqual([{ n: 5 }]);
  expect(await database.query(COUNT)).toEqual([{ count: 1_000 }]);
  expect(() => database.admitNewData()).not.toThrow();
});

it('refuses to read a page that is wiped while it runs', async () => {
  const home = copyOf(filled);
  const database = await open(home);
  // Pushes the table out of Postgres's cache.
  await database.query('CREATE TABLE large (text text)');
  await database.query("INSERT INTO large SELECT repeat('x', 1000) FROM generate_series(1, 40000)");
  overwritePage(join(home, files.notes), 3);
  await expect(database.query(COUNT)).rejects.toThrow('damaged');
  expect(() => database.admitNewData()).toThrow('damaged');
});

it('lets timers fire while a statement runs, and starts again after a crash with what was committed', async () => {
  const database = await open(copyOf(filled));
  expect(await database.query(COUNT)).toEqual([{ count: 1_000 }]);
  const slow = database.query('SELECT count(*) FROM generate_series(1, 2000000)').then(() => 'statement');
  expect(await Promise.race([slow, sleep(20, 'timer')])).toBe('timer');

  const crashing = database.transaction(async (sql) => {
    await sql.query('DELETE FROM notes');
    await sql.query('SET exit_on_error = on');
    await sql.query('SELECT 1 / 0');
  });
  await expect(crashing).rejects.toMatchObject({ code: '57P02' });
  expect(await database.query(COUNT)).toEqual([{ count: 1_000 }]);
});
