import { Injectable } from '@nestjs/common';
import { nameFilterHash, type UnreadFile } from '#contracts';
import { namesThatPass } from '#platform/checkout';
import { mapPaced } from '#platform/pacing';
import type { Project } from './catalogue.js';
import { keyName, NAMES, Objects, type Shelf, slices } from './objects.js';
import type { Tree } from './tree.js';

const FILTERS_AT_ONCE = 10;

/** A file that is not in a view's graph, and may use some names. */
export interface Suspect {
  path: string;
  reason: UnreadFile['reason'] | 'erased';
  names: string[];
  /** False if its words are unknown, so that it may hold any name. */
  isSearched: boolean;
}

/** Tells which of the files that a view could not read may hold a name. */
@Injectable()
export class UnreadFiles {
  constructor(private readonly objects: Objects) {}

  /** In the order of their paths. A name of several words, such as `my-module`, needs them all. */
  async mayHold(shelf: Shelf, project: Project, tree: Tree, names: string[]): Promise<Suspect[]> {
    const unread = tree.unread().filter((file) => file.names !== 'none');
    const passing = await this.passing(shelf, project, unread, names);
    const suspects = unread.map(({ path, reason, names: hash }): Suspect => {
      const passed = passing.get(hash);
      return { path, reason, names: passed ?? names, isSearched: passed !== undefined };
    });
    for (const { path, hash } of project.erased.size > 0 ? tree.files() : [])
      if (project.erased.has(hash)) suspects.push({ path, reason: 'erased', names, isSearched: false });
    return suspects.filter((suspect) => suspect.names.length > 0).sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** By the hash of each name filter that is kept. */
  private async passing(
    shelf: Shelf,
    { erased }: Project,
    files: UnreadFile[],
    names: string[],
  ): Promise<Map<string, string[]>> {
    const hashes = new Set(files.flatMap((file) => nameFilterHash(file) ?? []));
    const keys = [...hashes].filter((hash) => !erased.has(hash)).map((hash) => ({ hash, form: NAMES }));
    const passing = new Map<string, string[]>();
    for (const some of slices(keys, FILTERS_AT_ONCE)) {
      const found = await this.objects.get(shelf, some);
      await mapPaced(some, (key) => {
        const filter = found.get(keyName(key));
        if (filter) passing.set(key.hash, namesThatPass(filter.toString(), names));
      });
    }
    return passing;
  }
}
