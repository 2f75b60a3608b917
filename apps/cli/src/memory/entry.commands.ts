import type { Command } from 'commander';
import type { OutputOf } from '#client';
import {
  erase,
  memAck,
  memAdd,
  memRead,
  memRelated,
  memRemove,
  memRetire,
  memRevert,
  memSearch,
  memUpdate,
} from '#contracts';
import { positional } from '../operation-command.js';
import { textOf } from '../terminal/input.js';
import { addEditCommand } from './edit.command.js';
import { refLine, showEntry, showResults, showRevised, type Surroundings } from './entry-output.js';
import { askingHere, remembers } from './memory-command.js';

const SIMILAR_SHOWN = 3;

export function addEntryCommands(program: Command): void {
  const withText = (command: Command): Command =>
    command
      .argument('[text...]', 'the entry, unless it comes from --file or standard input')
      .option('-f, --file <path>', 'a Markdown file');
  const withId = (name: string): Command => program.command(name).argument('<id>');

  remembers(withText(program.command('record')), memAdd, {
    filled: ['content'],
    fill: async (command) => ({ content: await textOf(command.args, command) }),
    show: ({ id, namespace, created }) =>
      `${created ? 'Recorded' : 'Already recorded as'} ${id} in ${namespace}`,
  });

  const search = program
    .command('search')
    .argument('<query...>', 'put -- before a query that starts with a dash')
    .option('--brief', 'one line for each result')
    .showHelpAfterError('To search for a flag: mind search -- --force');
  remembers(search, memSearch, {
    filled: ['query'],
    fill: ({ args }) => ({ query: args.join(' ') }),
    show: (found, command) => showResults(found, Boolean(command.opts().brief)),
  });

  addGetCommand(withId('get'));

  remembers(withText(withId('update')), memUpdate, {
    filled: ['id', 'content'],
    fill: async (command) => ({ id: command.args[0], content: await textOf(command.args.slice(1), command) }),
    show: showRevised,
  });
  addEditCommand(withId('edit'));
  remembers(withId('ack'), memAck, {
    ...positional('id'),
    show: ({ id, refs }) => [`Acknowledged ${id}`, ...refs.map(refLine)].join('\n  '),
  });
  remembers(withId('retire'), memRetire, { ...positional('id'), show: ({ id }) => `Retired ${id}` });
  remembers(withId('rm'), memRemove, {
    ...positional('id'),
    show: ({ id }) => `Removed ${id}. To undo it: mind revert ${id}`,
  });
  remembers(withId('revert').argument('[version]'), memRevert, {
    ...positional('id', 'version'),
    show: showRevised,
  });
  remembers(withId('erase'), erase, {
    ...positional('id'),
    show: ({ erased }) => `Erased ${erased.join(', ')}`,
  });
}

function addGetCommand(get: Command): void {
  let surroundings: Surroundings = { similar: [] };
  remembers(get.option('--raw', 'print only the content'), memRead, {
    filled: ['id', 'whole', 'offset'],
    fill: ({ args }) => ({ id: args[0], whole: true }),
    async send(args, command) {
      const { raw, json } = command.optsWithGlobals<{ raw?: boolean; json?: boolean }>();
      const { ask, ...here } = await askingHere({ ...command.opts(), ...(raw && !json && { sync: false }) });
      const entry = (await ask(memRead, args)) as OutputOf<'mem_read'>;
      if (raw || json || entry.state !== 'active' || entry.version !== entry.latest_version) return entry;
      const { results } = (await ask(memRelated, {
        id: entry.id,
        limit: SIMILAR_SHOWN,
      })) as OutputOf<'mem_related'>;
      surroundings = {
        ...here,
        similar: results.filter(({ id }) => !entry.links.some((link) => link.id === id)),
      };
      return entry;
    },
    show: (entry, command) => (command.opts().raw ? entry.content : showEntry(entry, surroundings)),
  });
}
