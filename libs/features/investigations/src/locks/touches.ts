import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Call, type Head, LIMITS, locksTouched, type ResultOf, type ViewData } from '#contracts';
import { Handles } from '#platform/bus';
import { type Lock, LockBooks } from '#platform/claims';
import { Catalogues, type Project } from '#platform/code-store';
import { Database } from '#platform/database';
import {
  EventLog,
  Follower,
  LogReader,
  LogWatcher,
  readBatch,
  serverOrigin,
  targetOf,
} from '#platform/event-log';
import { Area, innermost } from '../area.js';
import { Changes } from '../changes.js';
import { Following } from './following/following.js';
import { isSameWorker, reportTouch } from './lock.deciders.js';
import { viewOfLock } from './lock-state.js';
import { Regions, standpointOf } from './regions.js';

const TOPICS = ['sources'] as const;
const NODES_SHOWN = 5;

interface Touch {
  lock: Lock;
  nodes: string[];
}

/** Finds the locks that a push has touched, and tells the holders who watch. */
@Injectable()
export class Touches implements OnModuleInit {
  private readonly followers = new Map<string, Follower>();

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly reader: LogReader,
    private readonly watcher: LogWatcher,
    private readonly catalogues: Catalogues,
    private readonly books: LockBooks,
    private readonly regions: Regions,
    private readonly changes: Changes,
    private readonly following: Following,
  ) {}

  /** Following the log covers pulls, and pushes that were made while this service was down. */
  onModuleInit(): void {
    // The follower logs a failure, and the next growth tries again.
    this.watcher.onGrowth((workspace, head) => void this.warnUpTo(workspace, head).catch(() => undefined));
    this.watcher.onRewind((workspace) => this.followers.delete(workspace));
  }

  @Handles(locksTouched)
  async touched(call: Call<typeof locksTouched>): Promise<ResultOf<typeof locksTouched>> {
    // A push that brings a claim's own work to the default branch ends that claim, and does not touch it.
    const { caller, head, args } = await this.following.settled(call);
    const { project, view } = (await this.catalogues.at(caller.workspace, head)).viewFor(call);
    const locks = (await this.books.at(caller.workspace, head)).liveIn(project.name);
    const push = { ...view, tree: args.tree, previous_tree: args.previous_tree };
    const touches: Touch[] = [];
    for (const { lock, nodes } of await this.touchesOf(
      caller.workspace,
      project,
      push,
      caller.agent,
      locks,
    )) {
      // A checkout that has only pulled a change did not make it.
      const base =
        view.view === project.default_branch || view.view === viewOfLock(project, lock)?.view
          ? undefined
          : view.base_tree;
      const shelf = { workspace: caller.workspace, project: project.name };
      const made = new Set(
        base ? await this.changes.idsBetween(shelf, base, push.tree, new Area(nodes)) : nodes,
      );
      if (made.size > 0) touches.push({ lock, nodes: nodes.filter((id) => made.has(id)) });
    }
    await this.warnUpTo(caller.workspace, head);
    return {
      touches: touches.map(({ lock, nodes }) => {
        const roots = new Area(lock.roots);
        const claimed = lock.exclusive ? nodes.filter((id) => roots.has(id)) : [];
        const shown = [...new Set([...claimed, ...nodes])].slice(0, NODES_SHOWN);
        return {
          lock_id: lock.id,
          holder: lock.holder,
          claimed: claimed.length > 0,
          expires_at: lock.expires_at,
          nodes: shown,
        };
      }),
    };
  }

  private async touchesOf(
    workspace: string,
    project: Project,
    push: ViewData,
    by: string,
    locks: Lock[],
  ): Promise<Touch[]> {
    const shelf = { workspace, project: project.name };
    const touches: Touch[] = [];
    for (const lock of locks) {
      const { baseline } = lock;
      // Every agent in a checkout syncs all its edits, so a sync does not tell whose they are.
      const source = push.checkout ?? push.sent_by ?? null;
      const isFromOwnCheckout = source !== null && source === lock.checkout;
      const isOwn = isFromOwnCheckout || isSameWorker(lock, { holder: by, checkout: push.checkout });
      if (!baseline || isOwn) continue;
      const area = await this.regions.areaOf(shelf, project, lock);
      let nodes = await this.changes.idsBetween(shelf, push.previous_tree ?? push.tree, push.tree, area);
      if (nodes.length > 0 && push.view !== viewOfLock(project, lock)?.view) {
        const unmerged = new Set(
          await this.changes.unmerged(shelf, push, area, standpointOf(project, baseline)),
        );
        nodes = nodes.filter((id) => unmerged.has(id));
      }
      if (nodes.length > 0) touches.push({ lock, nodes });
    }
    return touches;
  }

  private async warnUpTo(workspace: string, head: Head): Promise<void> {
    if (!head.topics.locks) return;
    const follower =
      this.followers.get(workspace) ??
      new Follower('watch on locks', (after, target) => this.warn(workspace, after, target));
    this.followers.set(workspace, follower);
    await follower.reach(targetOf(head, TOPICS));
  }

  /** One batch of pushes. Returns the position reached. */
  private async warn(workspace: string, after: number, target: number): Promise<number> {
    const head = await this.reader.head(workspace);
    if (!head) return target;
    const settled = await this.following.catchUp(workspace, head);
    const watching = (await this.books.at(workspace, settled))
      .live()
      .filter(({ strategy }) => strategy === 'on_ingest');
    const from = Math.max(after, Math.min(target, ...watching.map(({ watched_from }) => watched_from)));
    if (from >= target) return target;

    // A later push may concern a lock that is later too.
    const events = (await readBatch(this.database, workspace, TOPICS, from)).filter(
      ({ position }) => position <= head.position,
    );
    const { projects } = await this.catalogues.at(workspace, head);
    for (const event of events) {
      const project = projects.get(event.project ?? '');
      if (event.type !== 'view.updated' || !project) continue;
      const locks = watching.filter(
        (lock) => lock.project === project.name && lock.watched_from < event.position,
      );
      const push = { position: event.position, view: event.data.view, by: event.agent };
      for (const touch of await this.touchesOf(workspace, project, event.data, event.agent, locks)) {
        const state = await this.changes.stateOf(
          { workspace, project: project.name },
          event.data.tree,
          innermost(touch.nodes).slice(0, LIMITS.regionNodes),
        );
        await this.log.execute(serverOrigin(workspace), reportTouch, { ...touch, push, state });
      }
    }
    return events.at(-1)?.position ?? target;
  }
}
