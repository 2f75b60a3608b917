import { existsSync } from 'node:fs';
import type { InputOf, MindClient } from '#client';
import { type Ingested, MindError, SETTLED_VIEWS, type Survey } from '#contracts';
import { type Checkout, CommitPusher, type Destination, inBatches, type Pusher } from '#platform/checkout';
import { readConfig } from '#platform/config';
import { checkoutsOnMachine } from '../identity/checkouts.js';
import { projectOf } from '../repository/project-of.js';
import { isDeleted, keepLeftBranch } from './branches.js';
import { Clone } from './clone.js';
import { moveDefault, type Round } from './default-branch.js';
import { type Source, sourceOf } from './default-name.js';
import { versionsSince, workOf } from './landed-work.js';
import { fateOf } from './removed-checkouts.js';
import { type Progress, SharedProgress, stampOfRefs } from './shared-progress.js';
import { surveyOf } from './survey.js';

/** No ref changes when a folder is deleted, or when another machine sends a view. */
const LOOK_EVERY_MS = 10_000;
/** A bridge whose folder was moved has this long to say where it is now. */
const VANISHED_MS = 3_000;
const TRIES = 5;

export type KnownDefault = Pick<Progress, 'default_branch' | 'default_commit'>;

export interface Following {
  client: MindClient;
  checkout: Checkout;
  project: string;
  destination: Destination;
  /** What it has read of the disk need not be read from git's objects. */
  pusher: Pick<Pusher, 'files'>;
  home?: string;
}

interface News {
  /** The default branch as the server has just given it. */
  onServer?: KnownDefault;
  leftBranch?: string;
}

type Report = Omit<InputOf<'view_settle'>, 'project'>;

function defaultOf({ default_branch, default_view }: Survey): KnownDefault {
  return { default_branch, default_commit: default_view?.commit ?? null };
}

/** Tells the server what a repository's git knows: where the default branch is, and what has been merged or removed. */
export class GitFollower {
  private readonly home: string;
  private readonly common: string;
  private shared?: SharedProgress;

  constructor(private readonly following: Following) {
    this.home = following.home ?? readConfig(process.env).MIND_HOME;
    this.common = following.checkout.gitFolders?.common ?? '';
  }

  /** The project's own remote, by its name in this clone. */
  async remote(): Promise<string | undefined> {
    return (await this.source())?.remote;
  }

  /** Does nothing if this machine has looked lately, and nothing has changed since. Undefined if another is still at it. */
  async catchUp(news: News = {}): Promise<KnownDefault | undefined> {
    const { client, project } = this.following;
    const shared = (this.shared ??= new SharedProgress(this.home, client.url, project, this.common));
    const seen = shared.read();
    const { onServer = seen, leftBranch } = news;
    const isAsLeft =
      onServer?.default_branch === seen?.default_branch && onServer?.default_commit === seen?.default_commit;
    const lookIfDue = async (): Promise<Progress> => {
      const latest = shared.read();
      const isNewer = latest?.dueAt !== seen?.dueAt;
      if (!leftBranch && (isAsLeft || isNewer) && this.isCurrent(latest)) return latest;
      const progress = await this.look(latest, leftBranch);
      shared.write(progress);
      return progress;
    };
    const progress = !leftBranch && isAsLeft && this.isCurrent(seen) ? seen : await shared.inTurn(lookIfDue);
    return progress && { default_branch: progress.default_branch, default_commit: progress.default_commit };
  }

  /** Undefined if it stays where it is. */
  async moveDefault(): Promise<Ingested | undefined> {
    return (await this.advance(await this.source())).moved;
  }

  private isCurrent(progress: Progress | undefined): progress is Progress {
    const untilDue = (progress?.dueAt ?? 0) - Date.now();
    return untilDue > 0 && untilDue <= LOOK_EVERY_MS && progress?.stamp === stampOfRefs(this.common);
  }

  /** Undefined for a clone that may not move the default branch, such as a fork's. */
  private async source(): Promise<Source | undefined> {
    const { client, checkout, project } = this.following;
    const found = await projectOf(client, checkout, { project });
    if (found.refusal || found.trunk.kind === 'none') return undefined;
    return sourceOf(found.trunk.kind === 'remote' ? found.trunk.remote : undefined);
  }

  private async look(before: Progress | undefined, leftBranch: string | undefined): Promise<Progress> {
    const { client, checkout, project } = this.following;
    const stamp = stampOfRefs(this.common);
    const dueAt = Date.now() + LOOK_EVERY_MS;
    // A bridge outlives its worktree, and may be the only one left to say so.
    if (!existsSync(checkout.gitFolders?.own ?? '') || !existsSync(checkout.root)) {
      const { survey } = await surveyOf(client, project);
      const removals = await this.reportRemovals(survey, before);
      return { stamp, dueAt: 0, ...defaultOf(survey), searched: before?.searched ?? {}, vanished: removals };
    }

    const source = await this.source();
    const { round } = await this.advance(source);
    const { clone } = round;
    const branch = round.survey.default_branch ?? '';
    const tip = clone.refs.get((source ?? sourceOf('origin')).prefix + branch)?.commit;
    const hasKept = leftBranch && tip && (await keepLeftBranch(round, leftBranch, tip));
    if (hasKept) round.survey = (await surveyOf(client, project)).survey;

    const vanished = await this.reportRemovals(round.survey, before);
    // A fork's branch of that name is not the team's, so nothing has landed by being there.
    const searched = await this.reportLandings(round, source && tip, before?.searched ?? {});
    await this.reportDeletions(round, source);
    const isWaiting = Object.values(vanished).some((since) => Date.now() - since < VANISHED_MS);
    return {
      stamp,
      dueAt: isWaiting ? Date.now() + VANISHED_MS : dueAt,
      ...defaultOf(round.survey),
      searched,
      vanished,
    };
  }

  /** Returns a round that has the default branch as it is afterwards. */
  private async advance(source: Source | undefined): Promise<{ round: Round; moved?: Ingested }> {
    for (let tries = 1; ; tries++) {
      const round = await this.beginRound();
      try {
        const moved = source && (await moveDefault(round, source));
        return moved ? { round: await this.beginRound(), moved } : { round };
      } catch (error) {
        // Another machine has moved it meanwhile.
        if (!(error instanceof MindError && error.details?.push_again) || tries === TRIES) throw error;
      }
    }
  }

  private async beginRound(): Promise<Round> {
    const { client, checkout, project, destination, pusher } = this.following;
    // The server first: a branch that it lists was made before the refs are read, and is not taken for deleted.
    const surveyed = await surveyOf(client, project);
    return {
      ...surveyed,
      checkout,
      clone: await Clone.of(checkout),
      commits: () => new CommitPusher(checkout, destination, pusher.files),
      async hasPassed(commit) {
        const { default_view } = await client.call('view_survey', { project, commit });
        return default_view?.has_passed ?? false;
      },
    };
  }

  /** Returns the checkouts whose folders are missing, with the time when that was first seen. */
  private async reportRemovals(
    { views }: Survey,
    before: Progress | undefined,
  ): Promise<Progress['vanished']> {
    const live = new Set(views.map(({ checkout }) => checkout));
    const vanished: Progress['vanished'] = {};
    const removed_checkouts: string[] = [];
    for (const used of checkoutsOnMachine(this.home).filter(({ id }) => live.has(id))) {
      const fate = fateOf(used, this.home);
      const since = before?.vanished[used.id] ?? Date.now();
      if (fate === 'vanished') vanished[used.id] = since;
      if (fate === 'removed' || (fate === 'vanished' && Date.now() - since >= VANISHED_MS))
        removed_checkouts.push(used.id);
    }
    if (removed_checkouts.length > 0)
      await this.settle({ removed_checkouts: removed_checkouts.slice(0, SETTLED_VIEWS) });
    return vanished;
  }

  private async reportLandings(
    round: Round,
    tip: string | undefined,
    before: Progress['searched'],
  ): Promise<Progress['searched']> {
    const { clone, survey } = round;
    if (!tip) return {};
    const isTipOnServer = tip === survey.default_view?.commit;
    const searched: Progress['searched'] = {};
    const merged: Report['merged'] = [];
    let hasNews = false;
    for (const view of survey.views.filter(({ paths }) => paths.length > 0)) {
      const work = workOf(view);
      const earlier = before[view.view]?.work === work ? before[view.view]?.tip : undefined;
      searched[view.view] = { work, tip };
      if (earlier === tip || view.base_commit === tip) continue;
      hasNews = true;
      const { commit, base_commit } = view;
      const isMerged = commit !== null && commit !== base_commit && (await clone.contains(tip, commit));
      if (isMerged) merged.push({ view: view.view, commit });
      const isBaseHere = base_commit !== null && (await clone.contains(tip, base_commit));
      if (!isBaseHere) continue;
      const from = earlier && (await clone.contains(tip, earlier)) ? earlier : base_commit;
      const found = versionsSince(round, view, from, tip, isTipOnServer);
      for await (const versions of inBatches(found, ({ content }) => content?.length ?? 0))
        await this.settle({ versions });
    }
    if (hasNews) await this.settle({ merged: merged.slice(0, SETTLED_VIEWS) });
    return searched;
  }

  private async reportDeletions(
    { clone, survey, checkout }: Round,
    source: Source | undefined,
  ): Promise<void> {
    const here = checkoutsOnMachine(this.home).filter(({ gitFolders }) => gitFolders.common === this.common);
    const ours = new Set([checkout.id, ...here.map(({ id }) => id)]);
    const deleted_branches: Report['deleted_branches'] = [];
    for (const view of survey.views) {
      const isGone = await isDeleted(clone, view, ours, source?.remote);
      if (isGone) deleted_branches.push({ view: view.view, tree: view.tree });
    }
    if (deleted_branches.length > 0)
      await this.settle({ deleted_branches: deleted_branches.slice(0, SETTLED_VIEWS) });
  }

  private async settle(report: Report): Promise<void> {
    await this.following.client.call('view_settle', { project: this.following.project, ...report });
  }
}
