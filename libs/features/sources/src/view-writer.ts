import { Injectable } from '@nestjs/common';
import pLimit, { type LimitFunction } from 'p-limit';
import { type FileWarning, type Head, MindError, nameFilterHash, type UnreadFile } from '#contracts';
import {
  Catalogues,
  Contents,
  type FileRef,
  NAMES,
  Objects,
  type Project,
  type Shelf,
  TEXT,
  type Tree,
  Trees,
  type View,
  ViewUses,
} from '#platform/code-store';
import { EventLog, type Origin, serverOrigin } from '#platform/event-log';
import { type BaseEdit, baseTreeOf, inheritedBase } from './base-tree.js';
import { changedMeanwhile, expireView, updateView, type ViewUpdated } from './sources.deciders.js';
import { type Aim, startOf, targetOf } from './target.js';
import { edited, type TreeEdit } from './tree-edit.js';

const TRIES = 10;

export interface ViewChange extends Aim, TreeEdit {
  /** The edit only makes sense on this tree. */
  afterTree?: string;
  /** All of a folder that is not a git checkout. */
  isPlainFolder?: boolean;
  commit?: string;
  baseCommit?: string;
  base?: BaseEdit;
  committed?: BaseEdit;
  ancestry?: string;
}

export interface Written extends ViewUpdated {
  view: string;
  head: Head;
  parsed: number;
  warnings: FileWarning[];
}

function hashesOf(objects: readonly { hash: string }[]): string[] {
  return objects.map(({ hash }) => hash);
}

function filtersOf(unread: UnreadFile[]): FileRef[] {
  return unread.flatMap((file) => {
    const hash = nameFilterHash(file);
    return hash ? [{ path: file.path, hash }] : [];
  });
}

function erasedAmong(files: FileRef[], project: Project | undefined): FileWarning[] {
  return files
    .filter(({ hash }) => project?.erased.has(hash))
    .map(({ path }) => ({ path, warning: 'an admin erased this content, so it is not stored again' }));
}

function partsOf(tree: Tree): string[] {
  return [tree.hash, ...hashesOf(tree.buckets), ...hashesOf(filtersOf(tree.unread()))];
}

/** Changes views. Contents and trees are stored first, so the one event that points at them is the whole change. */
@Injectable()
export class ViewWriter {
  private readonly queues = new Map<string, LimitFunction>();

  constructor(
    private readonly log: EventLog,
    private readonly catalogues: Catalogues,
    private readonly contents: Contents,
    private readonly objects: Objects,
    private readonly trees: Trees,
    private readonly uses: ViewUses,
  ) {}

  /** Changes to one project take turns here. One that loses to another replica is worked out again. */
  write(origin: Origin, shelf: Shelf, change: ViewChange): Promise<Written> {
    const key = `${shelf.workspace}\n${shelf.project}`;
    const queue = this.queues.get(key) ?? pLimit(1);
    this.queues.set(key, queue);
    return queue(async () => {
      for (let tries = 1; ; tries++) {
        const written = await this.attempt(origin, shelf, change);
        if (!(written instanceof MindError)) return written;
        if (tries === TRIES) throw written;
      }
    });
  }

  async expire(shelf: Shelf, view: View): Promise<void> {
    const tree = await this.trees.load(shelf, view.tree);
    await this.objects.touch(shelf, [...partsOf(tree), ...hashesOf(tree.files())]);
    await this.log.execute(serverOrigin(shelf.workspace), expireView, {
      project: shelf.project,
      view: view.view,
      tree: view.tree,
    });
  }

  private async attempt(origin: Origin, shelf: Shelf, change: ViewChange): Promise<Written | MindError> {
    const project = (await this.catalogues.current(shelf.workspace)).projects.get(shelf.project);
    const target = targetOf(project, change);
    const [current, start] = [project?.views.get(target.view), startOf(project, target)];
    if (change.afterTree && change.afterTree !== current?.tree) throw changedMeanwhile(target.view);

    if (change.isPlainFolder && change.branch === undefined && current?.commit)
      throw new MindError(
        'invalid',
        `That folder is not tracked by git, and would replace all of ${target.view}, which is.`,
        { hint: 'Give it a project of its own, or name the branch that it is to replace.' },
      );

    const before = start && (await this.trees.load(shelf, start.tree));
    const tree = await edited(before, change, Math.floor(Date.now() / 1_000));
    await this.assertUploaded(shelf, filtersOf(change.unread ?? []), NAMES);
    const { filesChanged, parsing } = await this.store(shelf, tree, before);
    parsing.warnings.push(...erasedAmong(change.put, project));
    const inherited = inheritedBase(project, target.view, start);
    const atSameCommit = (change.commit ?? current?.commit) === current?.commit ? current : undefined;

    const view = {
      ...target,
      tree: tree.hash,
      previous_tree: start?.tree ?? null,
      files: tree.size,
      files_changed: filesChanged,
      commit: change.commit ?? start?.commit ?? null,
      base_commit: change.baseCommit ?? start?.base_commit ?? null,
      base_tree: change.base ? await this.saveBase(shelf, tree, change.base, inherited) : inherited,
      commit_tree: change.committed
        ? await this.saveBase(shelf, tree, change.committed, current?.commit_tree)
        : atSameCommit?.commit_tree,
      ancestry: change.ancestry ?? atSameCommit?.ancestry,
    };
    if (!change.pulled) await this.uses.note(shelf, target.view);
    return this.log
      .execute(origin, updateView, { project: shelf.project, view, expectedTree: current?.tree ?? null })
      .then(
        ({ result, head }) => ({ ...result, ...parsing, view: target.view, head }),
        (error: unknown) => {
          if (error instanceof MindError && error.details?.push_again) return error;
          throw error;
        },
      );
  }

  /** Saves a tree, once the contents that it adds are seen to be uploaded and parsed. */
  private async store(
    shelf: Shelf,
    tree: Tree,
    before: Tree | undefined,
  ): Promise<{ filesChanged: number; parsing: Pick<Written, 'parsed' | 'warnings'> }> {
    const differences = before
      ? await tree.since(before)
      : tree.files().map((after) => ({ after, before: undefined }));
    const added = differences.flatMap(({ after }) => after ?? []);
    const dropped = differences.flatMap((difference) => difference.before?.hash ?? []);
    // Touched before they are looked for, so that no sweep can take them in between. What is dropped starts its grace.
    await this.objects.touch(shelf, [...hashesOf(added), ...dropped, ...(before ? partsOf(before) : [])]);
    await this.assertUploaded(shelf, added);
    const parsing = await this.contents.ensureParsed(shelf, added);
    if (tree.hash !== before?.hash) await this.trees.save(shelf, tree, before);
    return { filesChanged: differences.length, parsing };
  }

  /** Returns the base's hash: the earlier one, if the code is the same. */
  private async saveBase(shelf: Shelf, tree: Tree, edit: BaseEdit, earlierHash?: string): Promise<string> {
    const earlier = earlierHash ? await this.trees.find(shelf, earlierHash) : undefined;
    const base = await baseTreeOf(tree, edit, earlier);
    if (earlier && (await base.since(earlier)).length === 0) return earlier.hash;
    await this.objects.touch(shelf, hashesOf(edit.put));
    await this.assertUploaded(shelf, edit.put);
    if (base.hash !== tree.hash) await this.trees.save(shelf, base, tree);
    return base.hash;
  }

  private async assertUploaded(shelf: Shelf, files: FileRef[], form = TEXT): Promise<void> {
    const [lacking] = await this.contents.lacking(shelf, hashesOf(files), form);
    if (lacking)
      throw new MindError(
        'conflict',
        `The ${form === TEXT ? 'content' : 'name filter'} of ${files.find(({ hash }) => hash === lacking)?.path} has not been uploaded.`,
        {
          hint: 'Call ingest_plan, and upload what it lists.',
          details: { push_again: true },
        },
      );
  }
}
