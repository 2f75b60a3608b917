import type { MindClient } from '#client';
import { lockCreate, messageOf, type Operation } from '#contracts';
import type { Checkout } from '#platform/checkout';
import { type CheckoutIdentity, knownCheckout } from '../identity/checkouts.js';
import { checkoutAround, inodeOf, linkedRootOf } from '../identity/folders.js';
import { type Linked, ProjectLink, type Unlinked } from '../project-link.js';
import type { WorkingTree } from '../working-tree.js';
import type { Chore, StopReason, Workplace } from './chore.js';
import { keepClaims } from './claim-keeping.js';
import { followGit } from './git-following.js';
import type { Arguments } from './intent.js';
import { keepPresence } from './presence.js';

/** What a bridge lends to each checkout that it works in. */
export interface Host extends Pick<Workplace, 'home' | 'agent' | 'tool' | 'maySync'> {
  /** It speaks as the bridge's own agent. */
  readonly client: MindClient;
}

type ChoreStart = (workplace: Workplace) => Chore;

export interface Answered {
  operation: Operation;
  args: Arguments;
  answer: unknown;
}

export function reportUnsynced(problem: unknown): void {
  console.error(`The checkout was not synced: ${messageOf(problem)}`);
}

export async function stopChores(chores: Chore[], reason: StopReason): Promise<void> {
  const report = (problem: unknown): void => console.error(`A chore did not end well: ${messageOf(problem)}`);
  await Promise.all(chores.map((chore) => chore.stop(reason).catch(report)));
}

function markerOf(root: string): string | undefined {
  return inodeOf(`${root}/.git`)?.number;
}

/** A git checkout that a bridge works in, with its view and its chores. */
export class OpenCheckout {
  readonly link: ProjectLink;
  /** The calls about it that are under way. */
  calls = 0;
  usedAt = performance.now();
  /** The folders of it that calls have named, and that git has been asked about. */
  readonly folders = new Set<string>();
  private readonly marker?: string;
  private tree?: WorkingTree;
  private readonly chores = new Map<ChoreStart, Chore>();
  private isKnown = false;
  private isClosed = false;

  constructor(
    private readonly host: Host,
    readonly checkout: Checkout,
    readonly identity: CheckoutIdentity,
    private readonly role: { isHome: boolean; project?: string },
  ) {
    this.link = new ProjectLink(host.client, checkout, role.project);
    this.marker = markerOf(checkout.root);
  }

  /** Whether its view is kept current, and its chores run. */
  get isAtWork(): boolean {
    return this.isKnown;
  }

  /** False once it has been moved or deleted, even if another checkout has taken its place. */
  isInPlace(): boolean {
    const { root } = this.checkout;
    return markerOf(root) === this.marker || this.isAt(root);
  }

  /** Where it is now: one of some folders, or where git has moved it. Undefined if it is gone. */
  locate(folders: string[]): string | undefined {
    const { gitFolders } = this.checkout;
    const linked = gitFolders && linkedRootOf(gitFolders);
    return [...folders, ...(linked ? [linked] : [])].find((folder) => this.isAt(folder));
  }

  /** A repository that the server has never seen is not sent until its agent asks about its code. */
  async follow(found: Linked | Unlinked): Promise<void> {
    if (this.tree !== found.tree) {
      this.tree = found.tree;
      await this.rest('leave');
    }
    if (found.tree && found.isKnown) this.work(found.tree);
  }

  /** For a project that the server is known to have. */
  work(tree: WorkingTree): void {
    if (this.isKnown || this.isClosed || tree !== this.tree) return;
    this.isKnown = true;
    this.start(keepPresence, tree);
    this.start(keepClaims, tree);
    if (!this.host.maySync) return;
    tree.watch({ onProblem: reportUnsynced });
    this.start(followGit, tree);
    this.syncFirst(tree).catch(reportUnsynced);
  }

  /** In a project that the server has no code of, an agent is present from its first call, and may claim tasks. */
  onAnswer(tree: WorkingTree, { operation, args, answer }: Answered): void {
    this.start(keepPresence, tree);
    if (operation === lockCreate) this.start(keepClaims, tree);
    for (const chore of this.chores.values()) chore.onAnswer?.(operation, args, answer);
  }

  endCall(): void {
    this.calls--;
    this.usedAt = performance.now();
  }

  async close(reason: StopReason): Promise<void> {
    this.isClosed = true;
    this.link.close();
    await this.rest(reason);
  }

  private start(start: ChoreStart, tree: WorkingTree): void {
    if (this.chores.has(start) || this.isClosed || tree !== this.tree) return;
    const { host } = this;
    const chore = start({
      client: host.client.with({ project: tree.project, background: true }),
      tree,
      home: host.home,
      isHome: this.role.isHome,
      maySync: host.maySync,
      get agent() {
        return host.agent;
      },
      get tool() {
        return host.tool;
      },
    });
    this.chores.set(start, chore);
  }

  private async syncFirst(tree: WorkingTree): Promise<void> {
    const found = await this.link.resolve({ toWrite: true });
    if (found.tree === tree) await tree.sync();
  }

  private async rest(reason: StopReason): Promise<void> {
    const chores = [...this.chores.values()];
    this.chores.clear();
    this.isKnown = false;
    await stopChores(chores, reason);
  }

  private isAt(folder: string): boolean {
    const around = checkoutAround(folder);
    return around !== undefined && knownCheckout(around, this.host.home)?.token === this.identity.token;
  }
}
