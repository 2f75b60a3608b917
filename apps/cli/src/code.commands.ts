import type { Command } from 'commander';
import {
  activate,
  codeRead,
  drift,
  impact,
  learn,
  type OperationName,
  type OperationNamed,
  warmup,
} from '#contracts';
import { askAbout, treeHere } from './asking.js';
import { showActivated, showDrift, showImpact, showRead } from './code-output.js';
import { connect } from './connection.js';
import { textOf } from './input.js';
import { type Behaviour, calls } from './operation-command.js';
import { table } from './output.js';
import { showProgress } from './progress.js';

/** In a git checkout, a question is about that checkout as it stands, unless it names another project or a view. */
function asks<Name extends OperationName>(
  command: Command,
  operation: OperationNamed<Name> & { name: Name },
  behaviour: Behaviour<Name>,
): void {
  calls<Name>(command.option('--no-sync', "push nothing, and ask the project's default branch"), operation, {
    ...behaviour,
    async send(args) {
      const client = connect().with(typeof args.agent_id === 'string' ? { agent: args.agent_id } : {});
      const tree = args.project === undefined ? await treeHere(client) : undefined;
      if (tree && args.branch === undefined && command.opts().sync)
        return askAbout(tree, client, (inView) => inView.callUnchecked(operation.name, args), showProgress);
      return client.with({ project: tree?.project }).callUnchecked(operation.name, args);
    },
    show(result, shown) {
      const { project, branch, notice } = result as {
        project: string | null;
        branch: string | null;
        notice?: string;
      };
      return [project && `${project} ${branch}`, behaviour.show(result, shown), notice]
        .filter(Boolean)
        .join('\n\n');
    },
  });
}

export function addCodeCommands(program: Command): void {
  const withText = (name: string, what: string): Command =>
    program
      .command(name)
      .argument('[text...]', `${what}, unless it comes from --file or standard input`)
      .option('-f, --file <path>');
  const withNode = (name: string): Command =>
    program.command(name).argument('<node>', 'an id, a name, a path or path#Name');
  const node = { filled: ['node_id'], fill: ({ args }: Command) => ({ node_id: args[0] }) };

  asks(withText('activate', 'the question'), activate, {
    filled: ['query'],
    fill: async (command) => ({ query: await textOf(command.args, command) }),
    show: showActivated,
  });
  asks(withNode('impact'), impact, { ...node, show: showImpact });
  asks(withNode('read'), codeRead, { ...node, show: showRead });
  asks(program.command('learn').argument('<query>').argument('<nodes...>'), learn, {
    filled: ['query', 'node_ids'],
    fill: ({ args: [query, ...node_ids] }) => ({ query, node_ids }),
    show: ({ node_ids, unknown }) =>
      [...node_ids.map((id) => `Learned: ${id}`), ...unknown.map((id) => `Not in this view: ${id}`)].join(
        '\n',
      ),
  });
  asks(withText('warmup', 'the task'), warmup, {
    filled: ['task_description'],
    fill: async (command) => ({ task_description: await textOf(command.args, command) }),
    show: ({ primed }) =>
      table(primed.map(({ node_id, strength }) => [strength.toFixed(2), node_id])) ||
      'Nothing matches that task.',
  });
  asks(program.command('drift'), drift, { show: showDrift });
}
