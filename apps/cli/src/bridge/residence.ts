import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { MindClient } from '#client';
import { serverNow } from '../connection.js';
import { checkoutAround, gitFoldersOf, realPath } from '../identity/folders.js';
import { type Answered, Chores } from './chores.js';
import { keepClaims } from './claim-keeping.js';
import { firstCheckoutAmong, followHome, type Home, homeAt, workingDirectory } from './home.js';
import type { Host } from './open-checkout.js';
import { OtherCheckouts } from './other-checkouts.js';
import { checkInFor } from './presence.js';
import { type Given, Voice } from './voice.js';

/** Clients kill a server that has not ended about two seconds after they closed its input. */
const CHORES_END_MS = 1_500;

export interface Settings extends Given {
  /** `MIND_HOME`. */
  home: string;
  maySync: boolean;
}

export interface Settled {
  home: Home;
  voice: Voice;
}

/** Where a bridge works, and who it therefore is. Both are looked at again for each call, since either can change. */
export class Residence implements Host {
  readonly home: string;
  readonly maySync: boolean;
  readonly client: MindClient;
  readonly others: OtherCheckouts;
  tool: string | undefined;
  /** The MCP client's folders, for a bridge that was started outside a checkout. */
  roots: string[] = [];
  readonly isStartedInCheckout: boolean;
  private readonly startedIn = workingDirectory() ?? process.cwd();
  private readonly inTurn = pLimit(1);
  private readonly choresOutside = new Chores();
  private settled?: Settled;
  private chosenFolder = this.startedIn;
  private isClosed = false;

  constructor(private readonly settings: Settings) {
    this.home = settings.home;
    this.maySync = settings.maySync;
    // Editors start servers in the user's home folder, which may be a repository of settings.
    const root = checkoutAround(this.startedIn)?.root;
    this.isStartedInCheckout = root !== undefined && root !== realPath(homedir());
    this.client = new MindClient(() => ({ ...serverNow(this.home), ...this.settled?.voice.own }));
    this.others = new OtherCheckouts(this, ({ gitFolders }) =>
      this.isOwnRepository(gitFolders?.common) ? settings.project : undefined,
    );
  }

  get agent(): string | undefined {
    return this.settled?.voice.ownName;
  }

  isOwnRepository(commonGitFolder: string | undefined): boolean {
    return (
      commonGitFolder !== undefined && commonGitFolder === this.settled?.home.identity.gitFolders?.common
    );
  }

  /** It runs git only when something has changed. With `isCalled`, someone is waiting for it. */
  async now({ isCalled }: { isCalled: boolean }): Promise<Settled> {
    const settled = await this.inTurn(() => this.lookAround(isCalled));
    if (isCalled) settled.voice.seat.hurry();
    await settled.voice.seat.settled;
    return settled;
  }

  /** An agent outside any checkout is present from its first call, and may claim tasks. */
  onAnswerOutside(answered: Answered): void {
    if (this.isClosed || this.settled?.home.identity.gitFolders) return;
    const { client, agent, tool } = this;
    const place = { client: client.with({ project: this.settings.project, background: true }), agent, tool };
    this.choresOutside.start(checkInFor, place);
    this.choresOutside.start(keepClaims, place);
    this.choresOutside.onAnswer(answered);
  }

  async close(): Promise<void> {
    const { home, voice } = (await this.inTurn(() => this.settled)) ?? {};
    this.isClosed = true;
    voice?.leave();
    const stopped = Promise.all([
      home?.open?.close('exit'),
      this.others.close('exit'),
      this.choresOutside.stop('exit'),
    ]);
    await Promise.race([stopped, sleep(CHORES_END_MS, undefined, { ref: false })]);
    voice?.seat.release();
  }

  private async lookAround(isCalled: boolean): Promise<Settled> {
    const { project } = this.settings;
    const { settled } = this;
    if (settled && this.isClosed) return settled;
    const wanted = firstCheckoutAmong(this.roots) ?? this.startedIn;
    if (!settled || wanted !== this.chosenFolder) {
      this.chosenFolder = wanted;
      return this.settleIn(await homeAt(wanted, this, project));
    }
    const { home } = settled;
    if (home.open && !home.open.isInPlace())
      return this.settleIn(await followHome(home, home.open, this, project));
    // A person may have mended what git refused, or run `git init`.
    const isNewCheckout =
      !home.identity.gitFolders && !home.hadGitFolder && gitFoldersOf(home.folder) !== undefined;
    if ((home.problem && isCalled) || isNewCheckout)
      return this.settleIn(await homeAt(home.folder, this, project));
    return settled;
  }

  private async settleIn(home: Home): Promise<Settled> {
    const before = this.settled;
    const isSameAgent = before?.voice.isOf(home.identity) ?? false;
    await before?.home.open?.close(isSameAgent ? 'leave' : 'exit');
    if (before && isSameAgent) {
      before.voice.movedTo(home.identity);
      this.settled = { home, voice: before.voice };
      return this.settled;
    }
    await Promise.all([this.others.close('exit'), this.choresOutside.stop('exit')]);
    before?.voice.seat.release();
    this.settled = { home, voice: new Voice(this.home, home.identity, this.settings) };
    return this.settled;
  }
}
