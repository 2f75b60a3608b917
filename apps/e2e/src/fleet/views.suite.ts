import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startHttpStub } from '#tools/stack';
import { repository } from '#tools/testing';
import { asFiles, newWorkspace } from '../harness.js';
import { gitHost, newMachine } from './machine.js';

const tax = (rate, duty = 0) =>
  `export function vat() {\n  return ${rate};\n}\n\nexport function duty() {\n  return ${duty};\n}\n`;
const SHOP = { 'tax.ts': tax(19), 'cart.ts': 'export function total() {}\n' };

/** Passes calls on to a server, and records those that count as an agent's work. */
async function relayTo({ url, key }) {
  const work = [];
  const stub = await startHttpStub(async ({ method, url: path, headers, raw }) => {
    if (!headers['x-mind-background']) work.push(path);
    const answer = await fetch(url + path, { method, headers, body: raw || undefined });
    return { status: answer.status, body: await answer.text() };
  });
  onTestFinished(stub.stop);
  return { url: stub.url, key, work };
}

export function views(shared) {
  async function begin() {
    const admin = await newWorkspace(shared.fleet);
    const list = async () => (await admin.call('view_list')).views;
    return {
      admin,
      list,
      names: async () => (await list()).map(({ branch }) => branch.replace(/-\w{6}$/, '')).sort(),
      onDefault: async (node_id) => (await admin.call('code_read', { node_id })).source,
    };
  }
  const rivalsOf = async (agent) => {
    const { changes = [] } = await agent.call('brief', { task: 'vat', paths: ['tax.ts'] });
    return changes.map(({ branch }) => branch.replace(/-\w{6}$/, '')).sort();
  };

  describe('views that follow git', () => {
    it('gives the default branch what was pushed and nothing else, and forgets work once it has landed', async () => {
      const { admin, list, names, onDefault } = await begin();
      const host = gitHost(SHOP);
      const shop = host
        .clone()
        .commit({ 'tax.ts': tax(1) })
        .write({ 'draft.ts': 'let draft;' });
      const relay = await relayTo(admin);
      const laptop = await newMachine(relay);
      const ada = await laptop.agentIn(shop);
      await ada.do('ingest', { path: '.' });
      await ada.call('activate', { query: 'vat' });
      expect(await onDefault('vat')).toContain('19');
      expect(await list()).toContainEqual(
        expect.objectContaining({ branch: 'main', files: 2, updated_by: 'git' }),
      );

      const ingested = JSON.parse((await laptop.mind(shop, ['ingest', '--json'])).stdout);
      expect(ingested).toMatchObject({
        branch: expect.stringMatching(/^main@shop/),
        notice: expect.stringContaining('follows git'),
      });
      expect(
        await admin.call('ingest', { files: asFiles({ 'tax.ts': tax(2) }), agent_id: 'ci' }),
      ).toMatchObject({
        branch: 'main@ci',
      });
      await admin.call('ingest', { branch: 'main@ci', files: asFiles(SHOP) });
      expect(await onDefault('vat')).toContain('19');
      shop.write({ 'draft.ts': null }).git('reset', '--quiet', '--hard', 'origin/main');

      // The other machine sends its work before it is committed, and is never heard of again.
      const far = host.clone('far');
      far.git('switch', '--quiet', '--create', 'rate');
      far.write({ 'tax.ts': tax(20) });
      await (await newMachine(admin)).mind(far, ['activate', 'vat']);
      expect(await rivalsOf(ada)).toEqual(['rate@far']);

      // One fetch brings another change to that file, the squash, and a later change to the same line.
      const merger = host.clone('merger');
      for (const text of [tax(19, 5), tax(20, 5), tax(21, 5)]) merger.commit({ 'tax.ts': text });
      merger.git('push', '--quiet');
      shop.git('fetch', '--quiet');
      expect(await rivalsOf(ada)).toEqual([]);
      expect(await onDefault('vat')).toContain('21');
      expect(await names()).toEqual(['main', 'main@ci', 'main@shop', 'rate@far']);
      expect((await list()).find(({ branch }) => branch.startsWith('rate')).updated_by).toMatch(/\//);

      // A force push is followed with no question asked, and brings back the work that it takes out.
      merger.git('reset', '--quiet', '--hard', 'HEAD~2');
      merger.git('push', '--quiet', '--force');
      relay.work.length = 0;
      shop.git('fetch', '--quiet');
      await expect.poll(() => onDefault('vat')).toContain('19');

      // If following git were work, an idle agent's claims and session would never end. An edit is work.
      expect(relay.work).toEqual([]);
      shop.write({ 'draft.ts': '' });
      await expect.poll(() => relay.work).toContain('/v1/ingest_commit');
      shop.write({ 'draft.ts': null });
      expect(await rivalsOf(ada)).toEqual(['rate@far']);
      shop.git('pull', '--quiet');
      expect(JSON.parse((await laptop.mind(shop, ['ingest', '--json'])).stdout).branch).toBe('main');
    });

    it('keeps one view of a checkout, and drops what git no longer has', async () => {
      const { admin, names, onDefault } = await begin();
      const shop = repository(SHOP);
      const login = shop.worktree('../login', 'first').write({ 'tax.ts': tax(20) });
      const laptop = await newMachine(admin);
      const ada = await laptop.agentIn(shop);
      await ada.call('activate', { query: 'vat' });
      shop.write({ 'tax.ts': tax(3) });
      await Promise.all([ada.do('ingest', { path: '.' }), laptop.mind(shop, ['ingest'])]);
      expect(await onDefault('vat')).toContain('19');
      shop.write(SHOP);
      const bob = await laptop.agentIn(login);
      const { branch: first } = await bob.call('activate', { query: 'vat' });

      login.git('switch', '--quiet', '--create', 'second');
      expect(await rivalsOf(bob)).toEqual([]);
      expect(await names()).toEqual(['main', 'main@shop', 'second@login']);
      expect((await admin.call('code_read', { node_id: 'vat', branch: first })).source).toContain('20');

      login.commit();
      shop.commit({ 'tax.ts': tax(7) });
      expect(() => login.git('rebase', 'main')).toThrow();
      expect((await bob.call('activate', { query: 'vat' })).branch).toMatch(/^second@/);
      expect(await onDefault('vat')).toContain('7');
      login.git('rebase', '--abort');
      await rivalsOf(bob);

      login.git('switch', '--quiet', '--create', 'third', 'main');
      expect(await rivalsOf(bob)).toEqual([]);
      expect(await rivalsOf(ada)).toEqual(['second']);
      shop.git('branch', '--quiet', '-D', 'second');
      expect(await rivalsOf(ada)).toEqual([]);

      const others = Object.fromEntries(
        ['moved', 'deleted', 'removed', 'switched'].map((name) => [name, shop.worktree(`../${name}`, name)]),
      );
      await Promise.all(Object.values(others).map((folder) => laptop.mind(folder, ['activate', 'vat'])));
      await laptop.mind(others.removed, ['ingest']);
      expect(await names()).toContain('removed');
      renameSync(others.moved.root, join(shop.root, '..', 'elsewhere'));
      rmSync(others.deleted.root, { recursive: true });
      shop.git('worktree', 'remove', others.removed.root);
      others.switched.git('switch', '--quiet', '--detach');
      shop.git('branch', '--quiet', '-D', 'removed', 'switched');
      await expect.poll(names).toEqual(['main', 'main@shop', 'moved@moved', 'third@login']);
    });

    it("lets git take over from a first ingest of another branch, but not from an admin's choice", async () => {
      const { admin, names } = await begin();
      const shop = gitHost(SHOP).clone();
      shop.git('switch', '--quiet', '--create', 'next');
      shop.commit({ 'tax.ts': tax(20) }).git('push', '--quiet', 'origin', 'next');
      const laptop = await newMachine(admin);
      const defaultAfterQuestion = async () => {
        await laptop.mind(shop, ['activate', 'vat']);
        return (await admin.call('code_read', { node_id: 'vat' })).branch;
      };
      await laptop.mind(shop, ['ingest']);
      expect(await defaultAfterQuestion()).toBe('main');
      await admin.call('project_add', { name: 'shop', default_branch: 'next' });
      expect(await defaultAfterQuestion()).toBe('next');
      expect(await names()).toEqual(['next', 'next@shop']);
    });
  });
}
