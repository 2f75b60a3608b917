// Installs and builds where needed, then runs the given script in this process, so that signals reach it.
// It uses Node's own modules only: on a fresh clone nothing else is there.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

function run(command) {
  // Standard output is kept for the script's own result.
  const { status } = spawnSync(command, {
    shell: true,
    stdio: ['ignore', 2, 2],
    env: { ...process.env, NX_TUI: 'false' },
  });
  if (status !== 0) process.exit(status ?? 1);
}

const stamp = 'node_modules/.installed-lockfile';
const lockfile = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== lockfile) {
  console.error('Installing dependencies…');
  run('npm ci --include=dev --loglevel=error');
  writeFileSync(stamp, lockfile);
}
run('npx nx run fleetmind:build');

if (process.argv[2]) {
  process.argv.splice(1, 2, resolve(process.argv[2]));
  await import(pathToFileURL(process.argv[1]).href);
}
