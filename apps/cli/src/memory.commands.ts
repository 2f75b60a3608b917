import type { Command } from 'commander';
import type { OutputOf } from '#client';
import { memAdd, memRead, memSearch, MindError } from '#contracts';
import { readText } from './input.js';
import { calls } from './operation-command.js';
import { more } from './output.js';

export function addMemoryCommands(program: Command): void {
  const record = program
    .command('record')
    .argument('[text...]', 'the entry, unless it comes from --file or standard input')
    .option('-f, --file <path>', 'a Markdown file');
  calls(record, memAdd, {
    filled: ['content'],
    fill: async (command) => ({ content: await contentOf(command) }),
    show: ({ id, namespace, created }) =>
      `${created ? 'Recorded' : 'Already recorded as'} ${id} in ${namespace}`,
  });

  calls(
    program
      .command('search')
      .argument('<query...>', 'put -- before a query that starts with a dash')
      .showHelpAfterError('To search for a flag: mind search -- --force'),
    memSearch,
    {
      filled: ['query'],
      fill: ({ args }) => ({ query: args.join(' ') }),
      show: showResults,
    },
  );

  calls(program.command('get').argument('<id>').option('--raw', 'print only the content'), memRead, {
    filled: ['id', 'whole', 'offset'],
    fill: ({ args }) => ({ id: args[0], whole: true }),
    show: (entry, command) => (command.opts().raw ? entry.content : showEntry(entry)),
  });
}

function contentOf(command: Command): string | Promise<string> {
  const { file } = command.opts<{ file?: string }>();
  if (command.args.length === 0) return readText(file);
  if (file) throw new MindError('invalid', 'Give the text or --file, not both.');
  return command.args.join(' ');
}

function origin({
  kind,
  project,
  namespace,
  author,
}: Pick<OutputOf<'mem_read'>, 'kind' | 'project' | 'namespace' | 'author'>): string {
  return [kind, project, namespace, `by ${author}`].filter(Boolean).join(' · ');
}

function showResults({ results, notice, next_cursor }: OutputOf<'mem_search'>): string {
  const hits = results.map((hit) => {
    const lines = [`${hit.id}  ${hit.title}`, `${origin(hit)} · score ${hit.score.toFixed(2)}`];
    return [...lines, ...(hit.snippet === hit.title ? [] : [hit.snippet])].join('\n  ');
  });
  return [
    ...(hits.length > 0 ? hits : ['Nothing found.']),
    ...more(next_cursor),
    ...(notice ? [notice] : []),
  ].join('\n\n');
}

function showEntry(entry: OutputOf<'mem_read'>): string {
  return [
    `${entry.id}  ${entry.title}`,
    `${origin(entry)} · version ${entry.version} of ${entry.latest_version} · ${entry.updated_at}`,
    ...(entry.tags.length > 0 ? [`tags: ${entry.tags.join(', ')}`] : []),
    ...entry.refs.map(({ ref, state }) => `ref: ${ref} (${state})`),
    '',
    entry.content,
  ].join('\n');
}
