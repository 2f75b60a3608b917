import { expect, it } from 'vitest';
import { plainFolder, repository } from '#tools/testing';
import { Checkout } from './checkout.js';
import { Pusher } from './pusher.js';

async function pushed(path, options) {
  const sent = { uploaded: [] };
  const pusher = new Pusher(await Checkout.at(path), {
    plan: async (hashes) => ({ missing: hashes, default_branch: null }),
    upload: async ({ files }) => (
      sent.uploaded.push(...files),
      { files_parsed: 0, skipped: [], warnings: [] }
    ),
    commit: async (commit) => (Object.assign(sent, commit), { warnings: [], files_parsed: 0 }),
  });
  return { ...(await pusher.push(options)), ...sent, paths: sent.listing.map((line) => line.split(' ')[2]) };
}

it('keeps a sparse checkout from emptying the rest of its branch', async () => {
  const repo = repository({ 'a/x': 'x', 'b/y': 'y' });
  repo.git('sparse-checkout', 'set', 'a');
  await expect(pushed(repo.root)).rejects.toThrow('sparse');
  expect(await pushed(`${repo.root}/a`)).toMatchObject({ under: 'a', paths: ['a/x'] });
});

it('asks for the branch of a detached HEAD, unless its own view is meant', async () => {
  const repo = repository({ a: 'a' });
  repo.git('checkout', '--quiet', '--detach');
  await expect(pushed(repo.root)).rejects.toThrow('detached');
  expect(await pushed(repo.root, { branch: 'main' })).toMatchObject({ branch: 'main' });
  expect(await pushed(repo.root, { ownView: true })).toMatchObject({ branch: 'detached', own_view: true });
});

it('keeps one of two names that differ only in Unicode form, and says so', async () => {
  const { root } = plainFolder({ 'caf\u00e9.md': 'one', 'cafe\u0301.md': 'two' });
  expect(await pushed(root)).toMatchObject({ paths: ['caf\u00e9.md'], skipped: [{ reason: 'unreadable' }] });
});

it('does not take a folder for ignored because all that it holds so far is', async () => {
  const repo = repository({ '.gitignore': '*.log\nbuild/\n' }).write({
    'pkg/a.log': '',
    'old/__pycache__/a.pyc': '',
    'build/a.js': '',
  });
  expect([...(await (await Checkout.at(repo.root)).ignoredFolders())]).toEqual(['build', 'old/__pycache__']);
});

it.each(['https://git.example/team/shop.git', 'git@git.example:shop', '/srv/shop/.git/', '/srv/shop/.'])(
  'names the project of a clone of %s',
  async (origin) => {
    const repo = repository({}, 'other');
    repo.git('remote', 'add', 'origin', origin);
    expect(await (await Checkout.at(repo.root)).project()).toBe('shop');
  },
);
