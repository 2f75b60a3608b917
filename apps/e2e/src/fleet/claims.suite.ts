import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { asFiles, newWorkspace } from '../harness.js';
import { gitHost, newMachine } from './machine.js';

const CARD = `export function charge(amount) {
  check(amount);
  return amount * 2;
}

export function limit() {
  return 10;
}
`;
const FEE = CARD.replace('return amount * 2;', "const fee = 3;\n  log('charged');\n  return amount + fee;");
const SHOP = {
  'src/pay/card.ts': CARD,
  'src/pay/bank.ts': 'export function debit(account, sum) {\n  account.balance -= sum;\n}\n',
  'src/payments/list.ts': 'export function list(user) {\n  return user.payments;\n}\n',
  'src/cart.ts':
    'export function add(cart, item) {\n  cart.items.push(item);\n  return cart.items.length;\n}\n',
  'app/[id]/page.tsx': 'export function Page() {\n  return null;\n}\n',
};
const PATIENTLY = { timeout: 60_000, interval: 200 };

export function claims(shared) {
  describe('claims on paths', () => {
    async function shop() {
      const admin = await newWorkspace(shared.fleet);
      await admin.call('ingest', { project: 'shop', files: asFiles(SHOP) });
      const claim = (agent_id, ...root_nodes) => admin.call('lock_create', { agent_id, root_nodes });
      const refusal = (agent_id, ...root_nodes) => admin.refusal('lock_create', { agent_id, root_nodes });
      return { admin, claim, refusal };
    }

    it('reads folders, globs and new files as they are typed, and refuses slips', async () => {
      const { claim, refusal } = await shop();
      for (const [typed, ...roots] of [
        ['src/pay', 'folder::src/pay/'],
        ['.\\src\\pay\\', 'folder::src/pay/'],
        ['src/**/*.ts', 'glob::src/**/*.ts'],
        ['src/*/', 'glob::src/*/**'],
        ['src/v[1-3].ts', 'glob::src/v{1,2,3}.ts'],
        ['src/[cd]art.ts', 'glob::src/{c,d}art.ts'],
        ['app/[id]/page.tsx', 'file::app/[id]/page.tsx'],
        ['app/[slug]/page.tsx', 'file::app/[slug]/page.tsx'],
        ['NOTES.md', 'file::NOTES.md'],
        ['docs/C#/intro.md', 'file::docs/C#/intro.md'],
        ['src/refunds', 'file::src/refunds', 'folder::src/refunds/'],
        ['card.ts#limit', 'file::src/pay/card.ts::fn::limit'],
        ['.', 'glob::**'],
      ]) {
        expect((await claim('ada', typed)).root_nodes, typed).toEqual(roots);
        expect((await claim('ada', ...roots)).root_nodes, typed).toEqual(roots);
      }
      expect((await claim('ada', 'src/pay/crad.ts')).notice).toContain('Did you mean src/pay/card.ts?');
      for (const typed of ['chrage', 'src/pay/card.ts#chrage', 'file::src/pay/card.ts::fn::chrage'])
        expect(await refusal('ada', typed), typed).toMatchObject({
          code: 'not_found',
          details: { candidates: ['file::src/pay/card.ts::fn::charge'] },
        });
      for (const typed of ['../x.ts', 'src/../x.ts', 'src/{..,a}/*', '/etc/hosts', '!src/*'])
        expect((await refusal('ada', typed)).code, typed).toBe('invalid');
      expect((await refusal('ada', '*a'.repeat(500))).code).toBe('too_large');
    });

    it('gives two globs that could match one path to one of two who race', async () => {
      const { claim } = await shop();
      const race = await Promise.allSettled([claim('ada', 'lib/**/*.test.ts'), claim('bob', '**/new/*')]);
      expect(race.map(({ reason }) => reason?.code ?? 'held').sort()).toEqual(['conflict', 'held']);
    });

    it('counts a file that is written later as part of its folder, wherever claims show', async () => {
      const { admin, claim, refusal } = await shop();
      const held = { root_nodes: ['src/pay'], strategy: 'on_ingest', agent_id: 'ada' };
      const { lock_id } = await admin.call('lock_create', held);
      await claim('bob', 'src/payments/');
      expect((await refusal('bob', 'src/pay/refund.ts')).details.lock_id).toBe(lock_id);

      const files = asFiles({ 'src/pay/refund.ts': 'export function refund() {}\n' });
      const pushed = await admin.call('ingest', { files, incremental: true, agent_id: 'bob' });
      expect(pushed.lock_details).toMatchObject([{ lock_id, claimed: true }]);
      expect((await admin.call('agents', { mode: 'inbox', agent_id: 'ada' })).unread).toBe(1);
      expect((await admin.call('lock_diff', { lock_id })).new_nodes).toContain(
        'file::src/pay/refund.ts::fn::refund',
      );
      expect((await admin.call('lock_list', { path: 'src/pay/refund.ts' })).locks).toMatchObject([
        { lock_id },
      ]);
      expect((await admin.call('brief', { task: 'refund' })).locks).toMatchObject([{ lock_id }]);
      expect(JSON.stringify(await admin.call('activate', { query: 'refund' }))).toContain(lock_id);
    });
  });

  describe('claims of agents that were set up the default way', () => {
    async function team() {
      const admin = await newWorkspace(shared.fleet);
      const host = gitHost(SHOP);
      const listed = async (id) =>
        (await admin.call('lock_list')).locks.find(({ lock_id }) => lock_id === id);
      return { admin, host, listed, machine: await newMachine(admin) };
    }
    const sync = (agent) => agent.call('activate', { query: 'charge' });

    it('follow renames, and end when the work lands or the worktree goes', async () => {
      const { admin, host, listed, machine } = await team();
      const clone = host.clone();
      const work = clone.worktree('../fees', 'fees');
      const reviewer = host.clone();
      const [ada, bob] = await Promise.all([machine.agentIn(work), machine.agentIn(clone)]);
      const claim = async (agent, ...root_nodes) => (await agent.do('lock_create', { root_nodes })).lock_id;
      const rootsOf = (id) => expect.poll(async () => (await listed(id))?.root_nodes, PATIENTLY);
      const land = (files) => {
        reviewer.commit(files).git('push', '--quiet');
        clone.git('pull', '--quiet');
      };
      const onFee = await claim(ada, join(work.root, 'src/pay/card.ts#charge'));
      const onCart = await claim(ada, 'src/cart.ts');
      const onPayments = await claim(ada, 'src/payments');
      const onLib = await claim(bob, 'lib/');

      // The removal and the addition arrive apart, and the new name is in another's claim.
      work.write({ 'src/cart.ts': null });
      await sync(ada);
      work.write({ 'lib/basket.ts': SHOP['src/cart.ts'].replace('push', 'unshift') });
      await sync(ada);
      expect((await listed(onCart)).root_nodes).toEqual(['file::src/cart.ts']);
      expect(JSON.stringify(await ada.agents('inbox'))).toContain('could not follow a rename');
      await bob.do('lock_release', { lock_id: onLib });
      await rootsOf(onCart).toEqual(['file::src/cart.ts', 'file::lib/basket.ts']);
      expect(await bob.beforeEdit('lib/basket.ts')).toContain(onCart);

      work.write({ 'src/pay/card.ts': FEE });
      work.git('commit', '--quiet', '--message', 'fee', 'src/pay/card.ts');
      await sync(ada);
      renameSync(join(reviewer.root, 'src/payments'), join(reviewer.root, 'src/history'));
      land({ 'src/pay/card.ts': CARD.replace('return 10', 'return 20') });
      await rootsOf(onPayments).toEqual(['folder::src/payments/', 'folder::src/history/']);
      expect(await listed(onFee)).toBeDefined();

      land({ 'src/pay/card.ts': FEE.replace('return 10', 'return 20').replace('fee = 3', 'fee = 4') });
      await rootsOf(onFee).toBeUndefined();
      expect(await ada.do('lock_release', { lock_id: onFee })).toMatchObject({
        released: false,
        reason: 'landed',
      });

      const onDebit = await claim(ada, 'debit');
      work.write({ 'src/pay/bank.ts': SHOP['src/pay/bank.ts'].replace('debit', 'withdraw') });
      work.git('switch', '--quiet', '--create', 'next');
      await sync(ada);
      expect(await listed(onDebit)).toMatchObject({
        branch: expect.stringMatching(/^next@/),
        root_nodes: ['file::src/pay/bank.ts::fn::debit', 'file::src/pay/bank.ts::fn::withdraw'],
      });

      await ada.exit();
      clone.git('worktree', 'remove', '--force', work.root);
      await rootsOf(onCart).toBeUndefined();
      expect((await admin.refusal('lock_diff', { lock_id: onCart })).details.state).toBe('worktree_removed');
      expect((await admin.call('events_list', { type: 'lock.landed' })).events).toHaveLength(1);
    }, 240_000);

    it('are renewed by their bridge, kept through a restart, and end after an exit', async () => {
      const { admin, host, listed, machine } = await team();
      const clone = host.clone();
      const ada = await machine.agentIn(clone);
      const long = await ada.do('lock_create', { root_nodes: ['src/cart.ts'] });
      const bob = await machine.agentIn(clone);
      const role = await ada.do('lock_create', {
        root_nodes: ['src/pay'],
        agent_id: 'planner',
        ttl_seconds: 4,
      });
      const task = await bob.do('lock_create', { name: 'deploy', ttl_seconds: 2 });
      const plain = await admin.call('lock_create', { name: 'review', ttl_seconds: 4 });

      expect(await ada.beforeEdit('src/pay/new.ts')).not.toContain(role.lock_id);
      expect(await bob.beforeEdit('src/pay/new.ts')).toContain(role.lock_id);
      const asBob = async (action, params) => (await bob.attempt('mem_do', { action, params })).error.code;
      expect(await asBob('lock_create', { root_nodes: ['src/cart.ts'] })).toBe('conflict');
      expect(await asBob('lock_release', { lock_id: long.lock_id })).toBe('forbidden');

      await expect.poll(() => listed(plain.lock_id), PATIENTLY).toBeUndefined();
      for (const { lock_id, fence } of [role, task]) {
        const renewed = await listed(lock_id);
        expect(renewed.fence).toBe(fence);
        expect(renewed.expires_at > plain.expires_at).toBe(true);
      }

      await Promise.all([ada.exit(), bob.crash()]);
      for (const { lock_id } of [role, task])
        await expect.poll(() => listed(lock_id), PATIENTLY).toBeUndefined();
      const again = await machine.agentIn(clone);
      expect(await again.do('lock_release', { agent_id: 'planner' })).toMatchObject({
        lock_id: role.lock_id,
        reason: 'agent_exited',
      });
      expect(await again.do('lock_renew')).toMatchObject({ lock_id: long.lock_id, fence: long.fence });
    }, 240_000);
  });
}
