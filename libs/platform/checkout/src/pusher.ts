import type { z } from 'zod';
import {
  type FileWarning,
  type ingestCommit,
  type Ingested,
  type ingestPlan,
  type ingestUpload,
  LIMITS,
  listingLine,
  MindError,
  NOTED_FILES,
  type ResultOf,
  SKIP_REASONS,
  type SkippedFile,
  unreadLine,
} from '#contracts';
import { inBatches } from './batches.js';
import type { Checkout, Head } from './checkout.js';
import { GitError } from './git.js';
import { type LeftOut, withNames } from './left-out.js';
import { type Defaults, historyOf, mergeBaseOf } from './merge-base.js';
import { type ScannedFile, Scanner } from './scanner.js';

const UPLOADS_AT_ONCE = 4;
const TRIES = 5;
const UNTOUCHED = { locks_touched: [], lock_details: undefined };

export type Commit = z.input<typeof ingestCommit.input> & { listing: string[] };

export type Upload = z.input<typeof ingestUpload.input> & { files: { path: string; content: string }[] };

/** The three steps of a push, to one project. */
export interface Destination {
  plan(hashes: string[]): Promise<ResultOf<typeof ingestPlan>>;
  upload(upload: Upload): Promise<ResultOf<typeof ingestUpload>>;
  commit(commit: Commit): Promise<Ingested>;
}

export interface PushOptions {
  /** In place of the checkout's. */
  branch?: string;
  ownView?: boolean;
  onProgress?: (sent: number, total: number) => void;
}

export function withoutNames({ path, reason, detail }: SkippedFile): SkippedFile {
  return { path, reason, detail };
}

export function withFileNotes(result: Ingested, skipped: SkippedFile[], warnings: FileWarning[]): Ingested {
  const rank = ({ reason }: SkippedFile): number => SKIP_REASONS.indexOf(reason);
  const ordered = skipped.toSorted((a, b) => rank(a) - rank(b) || (a.path < b.path ? -1 : 1));
  return {
    ...result,
    skipped: ordered.slice(0, NOTED_FILES).map(withoutNames),
    skipped_total: skipped.length,
    warnings: [...warnings, ...result.warnings].slice(0, NOTED_FILES),
  };
}

interface Pushed {
  head: Head;
  baseCommit?: string;
  hashes: Map<string, string>;
  /** The line of each file that was left out, by its path. */
  unread: Map<string, string>;
  result: Ingested;
}

function goneFrom(before: Map<string, string> | undefined, now: Map<string, string>): string[] {
  return [...(before?.keys() ?? [])].filter((path) => !now.has(path));
}

/** Sends a checkout to a destination: only the contents that it lacks, and after the first time only what changed. */
export class Pusher {
  /** All that the last push left out. */
  skipped: LeftOut[] = [];
  private readonly scanner: Scanner;
  /** By hash: what the destination would not store, as one of a later release may not. */
  private readonly refused = new Map<string, LeftOut>();
  private last?: Pushed;

  constructor(
    private readonly checkout: Checkout,
    private readonly destination: Destination,
  ) {
    this.scanner = new Scanner(checkout);
  }

  /** Makes the next push a whole one, which also brings back a view that has expired. */
  forget(): void {
    this.last = undefined;
  }

  async push(options: PushOptions = {}): Promise<Ingested> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.attempt(options);
      } catch (error) {
        // The view, or a file, has changed under the push.
        if (!(error instanceof MindError && error.details?.push_again) || tries === TRIES) throw error;
        this.forget();
      }
    }
  }

  private async attempt(options: PushOptions): Promise<Ingested> {
    const [scan, found] = await Promise.all([this.scanner.scan(), this.checkout.head()]);
    if (!options.ownView) await this.assertSpeaksForBranch(found, options);
    const head = { ...found, branch: options.branch ?? found.branch };
    const last =
      this.last?.head.branch === head.branch && this.last?.head.commit === head.commit
        ? this.last
        : undefined;
    const isKept = ({ hash }: ScannedFile): boolean => !this.refused.has(hash);

    const differing = scan.files.filter((file) => isKept(file) && last?.hashes.get(file.path) !== file.hash);
    const sent = await this.send(differing, last === undefined, options);
    const hashes = new Map(scan.files.filter(isKept).map(({ path, hash }) => [path, hash]));
    const changed = differing.filter(isKept);
    this.skipped = [...scan.skipped, ...scan.files.flatMap(({ path, hash }) => this.refusalOf(path, hash))];
    const unread = new Map(this.skipped.map((file) => [file.path, unreadLine(file)]));
    const newlyUnread = this.skipped.filter(({ path }) => last?.unread.get(path) !== unread.get(path));
    const removed = [...goneFrom(last?.hashes, hashes), ...goneFrom(last?.unread, unread)];
    await this.sendFilters(newlyUnread);

    let result: Ingested | undefined = last && {
      ...last.result,
      files_changed: 0,
      files_parsed: 0,
      ...UNTOUCHED,
    };
    let baseCommit = last?.baseCommit;
    if (!result || changed.length + newlyUnread.length + removed.length > 0) {
      const isFirst = !last && !sent.defaults.default_branch;
      if (!last && head.commit)
        baseCommit =
          isFirst && !options.ownView ? head.commit : await mergeBaseOf(this.checkout, head, sent.defaults);
      const pushed = { files: scan.files.filter(isKept), leftOut: this.skipped.map(({ path }) => path) };
      const history =
        !last &&
        head.commit &&
        (await historyOf(
          this.checkout,
          { commit: head.commit, base: baseCommit },
          pushed,
          this.destination,
        ).catch((error: unknown) => {
          // A partial clone may not hold that commit's files.
          if (!(error instanceof GitError)) throw error;
          sent.warnings.push({ path: '.', warning: `its history cannot be read: ${error.message}` });
        }));
      // From a project's first ingest on, the server knows for itself when files change.
      const times = isFirst && head.commit ? await this.checkout.recentChanges() : undefined;
      result = await this.destination.commit({
        branch: head.branch,
        commit: head.commit,
        base_commit: baseCommit,
        ...history,
        checkout: this.checkout.id,
        own_view: options.ownView,
        listing: changed.map(({ path, hash }) =>
          listingLine({ path, hash, changedAt: times?.get(path) ?? 0 }),
        ),
        unread: newlyUnread.length > 0 ? newlyUnread.map(unreadLine) : undefined,
        ...(last ? { after_tree: last.result.tree, removed } : { under: this.checkout.under || undefined }),
      });
    }
    this.last = { head, baseCommit, hashes, unread, result };
    const warnings = [...scan.files.flatMap((file) => file.warnings), ...sent.warnings];
    return withFileNotes(
      { ...result, files_parsed: result.files_parsed + sent.parsed },
      this.skipped,
      warnings,
    );
  }

  private async assertSpeaksForBranch({ isDetached }: Head, { branch }: PushOptions): Promise<void> {
    if (isDetached && branch === undefined)
      throw new MindError('invalid', 'HEAD is detached, so the checkout does not say which branch it is.', {
        hint: 'Name the branch.',
      });
    if (await this.checkout.isSparse())
      throw new MindError(
        'invalid',
        'The checkout is sparse, so the files that it leaves out would count as deleted.',
        {
          hint: 'Ingest a folder that it holds in full.',
        },
      );
  }

  private refusalOf(path: string, hash: string): LeftOut[] {
    const refusal = this.refused.get(hash);
    return refusal ? [{ ...refusal, path }] : [];
  }

  private async send(
    files: ScannedFile[],
    isWhole: boolean,
    { onProgress }: PushOptions,
  ): Promise<{ parsed: number; warnings: FileWarning[]; defaults: Defaults }> {
    const byHash = new Map(files.map((file) => [file.hash, file]));
    const defaults: Defaults = { default_branch: null, default_commit: null };
    const outcome = { parsed: 0, warnings: [] as FileWarning[], defaults };
    const missing: ScannedFile[] = [];
    for (const hashes = [...byHash.keys()]; hashes.length > 0 || isWhole; isWhole = false) {
      const plan = await this.destination.plan(hashes.splice(0, LIMITS.hashesAsked));
      missing.push(...plan.missing.flatMap((hash) => byHash.get(hash) ?? []));
      outcome.defaults = plan;
    }

    let done = 0;
    const batches = inBatches(this.contentsOf(missing), ({ content }) => content.length);
    const uploader = async (): Promise<void> => {
      for await (const batch of batches) {
        const uploaded = await this.destination.upload({
          files: batch.map(({ path, content }) => ({ path, content })),
        });
        for (const skipped of uploaded.skipped) {
          const file = batch.find(({ path }) => path === skipped.path);
          if (file) this.refused.set(file.hash, await withNames(skipped, file.content));
        }
        outcome.parsed += uploaded.files_parsed;
        outcome.warnings.push(...uploaded.warnings);
        onProgress?.((done += batch.length), missing.length);
      }
    };
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, uploader));
    return outcome;
  }

  private async sendFilters(files: LeftOut[]): Promise<void> {
    const filters = new Map(files.flatMap(({ names, filter }) => (filter ? [[names, filter] as const] : [])));
    for (const hashes = [...filters.keys()]; hashes.length > 0;) {
      const { missing } = await this.destination.plan(hashes.splice(0, LIMITS.hashesAsked));
      const wanted = missing.flatMap((hash) => filters.get(hash) ?? []);
      for await (const batch of inBatches(wanted, (filter) => filter.length))
        await this.destination.upload({ files: [], name_filters: batch });
    }
  }

  /** Reads each file only when its turn comes, so that memory does not grow with the checkout. */
  private async *contentsOf(files: ScannedFile[]): AsyncGenerator<ScannedFile & { content: string }> {
    for (const file of files) {
      const content = await this.scanner.read(file);
      if (content === undefined)
        throw new MindError('conflict', `${file.path} keeps changing while it is read.`, {
          hint: 'Add it to .gitignore.',
          details: { push_again: true },
        });
      yield { ...file, content };
    }
  }
}
