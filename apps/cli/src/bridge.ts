import { resolve } from 'node:path';
import type { MindClient } from '#client';
import {
  agents,
  ingest,
  isRecord,
  memSessionStart,
  messageOf,
  operationNamed,
  readArguments,
  type ToolMode,
} from '#contracts';
import { Checkout, checkoutWithin } from '#platform/checkout';
import { readConfig } from '#platform/config';
import { askAbout, isAboutCode, needsSync, placeOf, treeHere, withPath, withTouches } from './asking.js';
import { sendFiles } from './sent-files.js';
import { pusherTo, type WorkingTree } from './working-tree.js';

export interface BridgeOptions {
  tools: ToolMode;
  project?: string;
  agent?: string;
  sync: boolean;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** While files are sent for the call. */
  onProgress?: (sent: number, total: number) => void;
  /** The request's `_meta`. */
  meta?: Record<string, unknown>;
}

/** What the MCP client has said of itself. */
export interface ClientFacts {
  name?: string;
  /** Asks it for its roots, as paths on this machine. Only a bridge that was started outside a checkout does. */
  roots?: () => Promise<string[]>;
}

type Arguments = Record<string, unknown>;

/** What a call comes to, whether it is made directly or through `mem_do`. The server reads it again, and checks it. */
function intentOf(name: string, sent: Arguments): { name: string; args: Arguments } {
  if (name !== 'mem_do') return { name, args: sent };
  const { action, params, ...beside } = sent;
  const given: unknown = typeof params === 'string' ? readJson(params) : params;
  return { name: String(action), args: { ...beside, ...(isRecord(given) && given) } };
}

function readJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function report(problem: unknown): void {
  console.error(`The checkout was not synced: ${messageOf(problem)}`);
}

/** Passes an agent's calls on to the server, with what only this machine knows: the project, the view and the files. */
export class Bridge {
  private readonly home: Promise<{ project?: string; tree?: WorkingTree }>;
  readonly facts: ClientFacts = {};

  constructor(
    private client: MindClient,
    private readonly options: BridgeOptions,
  ) {
    this.home = this.settle().catch((problem: unknown) => {
      report(problem);
      return { project: options.project };
    });
  }

  /** Before the first call, and again when the client's roots change. */
  meetClient(facts: ClientFacts): void {
    Object.assign(this.facts, facts);
  }

  async call(name: string, sent: Arguments, { signal, onProgress }: CallOptions = {}): Promise<unknown> {
    const { project, tree } = await this.home;
    const intent = intentOf(name, sent);
    const operation = operationNamed(intent.name) ?? operationNamed(`mem_${intent.name}`);
    const checkout = operation === ingest && (await this.readable(intent.args));
    if (checkout) return this.ingest(checkout, intent.args);

    const filled = operation === agents && tree ? withPath(tree, intent.args) : {};
    const ask = (client: MindClient): Promise<unknown> =>
      operation === ingest
        ? sendFiles(client, intent.args)
        : client.with({ signal }).callUnchecked(name, { ...sent, ...filled });
    if (operation === memSessionStart) return this.remember(await ask(this.client.with({ project })));
    if (operation === ingest && tree && !intent.args.path && (intent.args.project ?? project) === project)
      return ask(this.client.with({ project, branch: (await tree.checkout.head()).branch }));
    if (!tree) return ask(this.client.with({ project }));
    const isAboutEntries =
      operation?.service === 'memory' || ['reasoning', 'librarian'].includes(operation?.category ?? '');
    const isSynced =
      operation &&
      this.options.sync &&
      (await (isAboutEntries ? needsSync : isAboutCode)(tree, operation, intent.args));
    if (isSynced) tree.watch({ onProblem: report });
    const answer = await (isSynced
      ? askAbout(tree, this.client, ask, onProgress)
      : ask(this.client.with(await placeOf(tree, operation))));
    const agent = intent.args.agent_id ?? intent.args.as_agent;
    if (typeof agent === 'string' && agent) tree.actAs(agent);
    return withTouches(tree, operation, intent.args, answer);
  }

  async close(): Promise<void> {
    (await this.home).tree?.close();
  }

  /** From a session's start on, calls that name no agent are that session's, whatever others the key has open. */
  private remember(started: unknown): unknown {
    this.client = this.client.with({ agent: memSessionStart.output.parse(started).agent_id });
    return started;
  }

  /** A repository that the server has never seen is not sent until its agent asks about its code. */
  private async settle(): Promise<{ project?: string; tree?: WorkingTree }> {
    const tree = await treeHere(this.client, this.options.project);
    if (!tree) return { project: this.options.project };
    const { project } = tree;
    // All tools on a machine share the key that setup saved, and must not share an inbox or a session across projects.
    const isKeyShared = readConfig(process.env).MIND_SAVED_KEY === 'only';
    this.client = this.client.with({ [isKeyShared ? 'defaultAgent' : 'signature']: `${project}-agent` });
    const isKnown = await tree.isKnown().catch((refusal: unknown) => {
      if (!this.options.project) throw refusal;
    });
    if (isKnown && this.options.sync) {
      tree.watch({ onProblem: report });
      tree.sync().catch(report);
    }
    return { project, tree };
  }

  /** An agent may send a repository, or a folder of the one it works in. Any other path is the server's to allow. */
  private async readable({ path, files, removed }: Arguments): Promise<Checkout | undefined> {
    if (typeof path !== 'string' || files || removed) return undefined;
    const within = await checkoutWithin(path, [process.cwd(), ...readConfig(process.env).MIND_INGEST_ROOTS]);
    const checkout = within ?? (await Checkout.at(resolve(path)).catch(() => undefined));
    return within ?? (checkout?.gitFolders && checkout);
  }

  private async ingest(checkout: Checkout, sent: Arguments): Promise<unknown> {
    const args = readArguments(ingest.input, sent);
    const { project: home, tree } = await this.home;
    const isHome = !tree || tree.checkout.gitFolders?.common === checkout.gitFolders?.common;
    const project = args.project ?? (isHome ? home : undefined) ?? (await checkout.project());
    const client = this.client.with(args.agent_id ? { agent: args.agent_id } : {});
    return pusherTo(client, checkout, project).push({ branch: args.branch });
  }
}
