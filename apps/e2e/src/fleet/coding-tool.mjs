// Stands in for a coding tool's process: the parent of one bridge, and of the hooks that it is asked to run.
import { exec, spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const [port, command, ...args] = process.argv.slice(2);

function runHook({ line, input, cwd }) {
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr });
    exec(line, { cwd }, done).stdin.end(input);
  });
}

function startBridge() {
  const bridge = spawn(command, args, { stdio: 'inherit' });
  bridge.on('exit', () => process.exit());
  process.on('SIGTERM', () => bridge.kill('SIGTERM'));
  // For a test of a crash, in which the bridge has no chance to say that it leaves.
  process.on('SIGUSR2', () => bridge.kill('SIGKILL'));
}

createServer(async (request, response) => {
  response.end(JSON.stringify(await runHook(await json(request))));
}).listen(Number(port), '127.0.0.1', startBridge);
