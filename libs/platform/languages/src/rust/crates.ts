import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import type { Outline } from '../facts.js';
import type { Files, Language, Module, SourceFile } from '../language.js';
import { fileNameOf, folderOf, foldersAbove, joined, nearestTo } from '../paths.js';

const dependencies = z
  .record(
    z.string(),
    z
      .object({
        path: z.string().optional(),
        workspace: z.boolean().optional(),
        package: z.string().optional(),
      })
      .catch({}),
  )
  .catch({});
const target = z.object({ name: z.string().optional(), path: z.string().optional() }).catch({});
const manifest = z.object({
  package: target,
  lib: target,
  dependencies,
  'dev-dependencies': dependencies,
  'build-dependencies': dependencies,
});

interface CargoNotes {
  name: string;
  lib: { name: string; path: string };
  /** The dependencies that may be in the same repository: the name that code uses, and the package. */
  local: [used: string, published: string][];
}

function inCode(name: string): string {
  return name.replaceAll('-', '_');
}

function crateKey(name: string): string {
  return `cargo package ${inCode(name)}`;
}

function macroKey(name: string): string {
  return `rust macro ${name}`;
}

export const cargoToml: Language = {
  name: 'Cargo.toml',
  files: /^Cargo\.toml$/,
  readNotes: (text): CargoNotes => {
    const {
      package: { name = '' },
      lib,
      ...lists
    } = manifest.parse(parseToml(text));
    const local = Object.values(lists)
      .flatMap((list) => Object.entries(list))
      .filter(([, { path, workspace }]) => path ?? workspace);
    return {
      name,
      lib: { name: inCode(lib.name ?? name), path: lib.path ?? 'src/lib.rs' },
      local: local.map(([used, source]) => [inCode(used), source.package ?? used]),
    };
  },
  keys: (_, { notes }) => (notes ? [crateKey((notes as CargoNotes).name)] : []),
};

export function keys(_: string, { definitions, exports }: Outline): string[] {
  return definitions.flatMap(({ name }) => (exports.has(`${name}!`) ? [macroKey(`${name}!`)] : []));
}

function moduleOf(file: SourceFile | undefined, name: string): Module {
  return file ? { name: file.path, files: [file] } : { name, files: [] };
}

function isRoot(path: string): boolean {
  return /(?:^|\/)(?:lib|main)\.rs$/.test(path);
}

/** The file with the `mod` line for this one. */
function parentOf({ path }: SourceFile, files: Files): SourceFile | undefined {
  const own = path.replace(/(?:\/mod)?\.rs$/, '');
  const folder = folderOf(own);
  const candidates = isRoot(path)
    ? []
    : [
        joined(folder, 'mod.rs'),
        `${folder}.rs`,
        joined(folder, 'lib.rs'),
        joined(folder, 'main.rs'),
        joined(folder, `${fileNameOf(folder)}.rs`),
      ];
  const found = candidates.flatMap((candidate) =>
    candidate === path || candidate === '.rs' ? [] : (files.at(candidate) ?? []),
  );
  return found.find(({ outline }) => outline.exports.has(fileNameOf(own))) ?? found[0];
}

function rootOf(file: SourceFile, files: Files): SourceFile {
  const parent = parentOf(file, files);
  return parent ? rootOf(parent, files) : file;
}

function manifestOf({ path }: SourceFile, files: Files): SourceFile | undefined {
  for (const folder of foldersAbove(path)) {
    const found = files.at(joined(folder, 'Cargo.toml'));
    if (found) return found;
  }
  return undefined;
}

/** A crate of the repository counts only if it is the file's own, or if its manifest depends on it by path. */
function crateCalled(name: string, from: SourceFile, files: Files): Module | undefined {
  const own = manifestOf(from, files);
  const notes = own?.outline.notes as CargoNotes | null | undefined;
  const dependency = notes?.local.find(([used]) => used === name)?.[1];
  const found = dependency
    ? nearestTo(from.path, files.providing(crateKey(dependency)))
    : notes?.lib.name === name
      ? own
      : undefined;
  const root = found && files.at(joined(folderOf(found.path), (found.outline.notes as CargoNotes).lib.path));
  return root && moduleOf(root, name);
}

function childOf(from: SourceFile, name: string, files: Files): Module {
  const isBeside = fileNameOf(from.path) === 'mod.rs' || !parentOf(from, files);
  const folders = [from.path.replace(/\.rs$/, ''), folderOf(from.path)];
  const paths = (isBeside ? folders.toReversed() : folders.slice(0, 1)).flatMap((folder) => [
    joined(folder, `${name}.rs`),
    joined(folder, name, 'mod.rs'),
  ]);
  return moduleOf(paths.map((path) => files.at(path)).find(Boolean), name);
}

/** A file's notes list the macros that it exports, and as `mod name` the modules whose macros it takes. */
function seesMacro(from: SourceFile, holder: SourceFile, name: string, files: Files): boolean {
  const notesOf = (file: SourceFile | undefined): string[] =>
    (file?.outline.notes as string[] | null | undefined) ?? [];
  if (notesOf(holder).includes(name)) return manifestOf(holder, files) === manifestOf(from, files);
  const parent = parentOf(holder, files);
  const isHandedUp = notesOf(parent).includes(
    `mod ${fileNameOf(holder.path.replace(/(?:\/mod)?\.rs$/, ''))}`,
  );
  const isAround = (file: SourceFile | undefined): boolean =>
    file !== undefined && (file === holder || isAround(parentOf(file, files)));
  return isAround(from) || (isHandedUp && parent !== undefined && seesMacro(from, parent, name, files));
}

/** A specifier is a keyword, and for some a name after it. */
export function locate(specifier: string, from: SourceFile, files: Files): Module | undefined {
  const [, keyword, name = ''] = /^(\w+) ?(.*)$/s.exec(specifier) ?? [];
  if (keyword === 'self') return moduleOf(from, specifier);
  if (keyword === 'super') return moduleOf(parentOf(from, files), specifier);
  if (keyword === 'crate') return moduleOf(rootOf(from, files), specifier);
  if (keyword === 'mod') return childOf(from, name, files);
  if (keyword === 'path') return moduleOf(files.at(joined(folderOf(from.path), name)), name);
  if (keyword === 'extern') return crateCalled(name, from, files);
  const holders = files.providing(macroKey(name)).filter((file) => seesMacro(from, file, name, files));
  return holders.length > 0 ? moduleOf(nearestTo(from.path, holders), name) : undefined;
}

export function submodule({ files: [file] }: Module, name: string, files: Files): Module | undefined {
  return file && name === 'super' ? moduleOf(parentOf(file, files), name) : undefined;
}
