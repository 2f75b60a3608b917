import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installed, run, whileLocked } from './install.js';

export function foldersIn(parent: string): string[] {
  const entries = existsSync(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(parent, name));
}

/**
 * Unpacks packages into a folder, with the dependencies that this machine lacks. That needs no root, and starts no system
 * service. Returns the environment in which their programs run, or undefined without apt.
 */
export function unpackPackages(root: string, packages: string[]): NodeJS.ProcessEnv | undefined {
  if (!existsSync(root) && installed('apt-get').length === 0) return undefined;
  const apt = join(dirname(root), 'apt');
  // Test workers ask at the same moment.
  whileLocked(`${apt}.lock`, () => {
    if (!existsSync(root)) unpack(apt, root, packages);
  });
  // Some packages keep their libraries in a folder of their own, and find them by an absolute path.
  const libraries = ['usr/lib', 'lib'].flatMap((lib) => foldersIn(join(root, lib)));
  return { ...process.env, LD_LIBRARY_PATH: [...libraries, ...libraries.flatMap(foldersIn)].join(':') };
}

function unpack(apt: string, root: string, packages: string[]): void {
  console.error(`Unpacking ${packages.join(' and ')} into ${root}…`);
  const archives = join(apt, 'archives');
  const draft = `${root}.new`;
  for (const folder of [archives, draft]) rmSync(folder, { recursive: true, force: true });
  for (const folder of ['lists/partial', 'archives/partial'])
    mkdirSync(join(apt, folder), { recursive: true });
  const settings = [
    `Dir::State::Lists=${apt}/lists`,
    `Dir::Cache=${apt}`,
    'APT::Sandbox::User=root',
    'Debug::NoLocking=true',
  ];
  const aside = ['-qq', ...settings.flatMap((setting) => ['-o', setting])];
  run('apt-get', [...aside, 'update']);
  run('apt-get', [
    ...aside,
    'install',
    '--download-only',
    '--reinstall',
    '--no-install-recommends',
    ...packages,
  ]);
  for (const archive of readdirSync(archives).filter((file) => file.endsWith('.deb')))
    run('dpkg-deb', ['--extract', join(archives, archive), draft]);
  rmSync(archives, { recursive: true });
  renameSync(draft, root);
}
