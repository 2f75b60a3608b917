import { Command } from 'commander';
import { MindError, VERSION } from '#contracts';
import { StartupError } from '#platform/config';
import { addCallCommand } from './call.command.js';
import { addCodeCommands } from './code.commands.js';
import { addIngestCommand } from './ingest.command.js';
import { addMcpCommand } from './mcp.command.js';
import { addProjectCommands } from './project.commands.js';
import { addKeyCommands } from './key.commands.js';
import { addMemoryCommands } from './memory.commands.js';
import { printable } from './output.js';
import { addServeCommand } from './serve.command.js';

const program = new Command('mind')
  .description("The shared memory of an organisation's coding agents.")
  .version(VERSION)
  .option('--json', 'print the result, or the failure, as JSON')
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    'after',
    '\nCalls go to the local server, or to MIND_URL with MIND_KEY, as the agent MIND_AGENT.',
  );

addServeCommand(program);
addMemoryCommands(program);
addIngestCommand(program);
addCodeCommands(program);
addProjectCommands(program);
addMcpCommand(program);
addKeyCommands(program);
addCallCommand(program);

// A reader such as `head` may stop listening before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof StartupError) {
    console.error(error.message);
    // Whatever had started would keep the process alive.
    process.exit(1);
  }
  if (!(error instanceof MindError)) throw error;
  if (program.opts().json) console.log(JSON.stringify(error.toFailure(), null, 2));
  else console.error(printable([`${error.code}: ${error.message}`, error.hint].filter(Boolean).join('\n')));
  process.exitCode = 1;
}
