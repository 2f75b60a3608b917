import type { Command } from 'commander';
import {
  agents,
  memImport,
  messageOf,
  type Operation,
  type OperationName,
  type OperationNamed,
} from '#contracts';
import type { MindClient } from '#client';
import { askAbout, needsSync, placeOf, treeHere, withPath } from '../asking.js';
import { connect } from '../connection.js';
import { type Behaviour, calls } from '../operation-command.js';
import { printable } from '../terminal/output.js';
import { showProgress } from '../terminal/progress.js';

export type Ask = (operation: Operation, args: Record<string, unknown>) => Promise<unknown>;

/** In a git checkout, calls come from its project, bear the name `<project>-agent`, and see its code as it stands. */
export async function askingHere({
  agentId,
  sync = true,
}: {
  agentId?: string;
  sync?: boolean;
}): Promise<{ ask: Ask; project?: string; root?: string }> {
  const plain = connect(agentId);
  const tree = await treeHere(plain)
    .then((found) => found?.isKnown().then(() => found))
    .catch((problem: unknown) =>
      console.error(printable(`This checkout is left out: ${messageOf(problem)}`)),
    );
  if (!tree) return { ask: ({ name }, args) => plain.callUnchecked(name, args) };

  const { project } = tree;
  const client = plain.with({ project, signature: `${project}-agent` });
  const ask: Ask = async (operation, args) => {
    if (operation === agents)
      return client.callUnchecked(operation.name, { ...args, ...withPath(tree, args) });
    // An imported file belongs to the project where it lies, wherever the command is run.
    const send = (from: MindClient): Promise<unknown> =>
      from.with(operation === memImport ? { project: undefined } : {}).callUnchecked(operation.name, args);
    if (sync && (await needsSync(tree, operation, args))) return askAbout(tree, client, send, showProgress);
    return send(client.with(await placeOf(tree, operation)));
  };
  return { ask, project, root: tree.checkout.root };
}

/** Makes a command call an operation from the checkout that it runs in, as {@link askingHere} does. */
export function remembers<Name extends OperationName>(
  command: Command,
  operation: OperationNamed<Name> & { name: Name },
  behaviour: Behaviour<Name>,
): void {
  if ('branch' in operation.input.shape)
    command.option('--no-sync', "push nothing, and compare refs with the project's default branch");
  calls<Name>(command, operation, {
    send: async (args) => (await askingHere(command.opts())).ask(operation, args),
    ...behaviour,
    show(result, shown) {
      const { notice } = result as { notice?: string };
      if (notice) console.error(printable(notice));
      return behaviour.show(result, shown);
    },
  });
}
