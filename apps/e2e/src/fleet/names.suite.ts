import { renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderAt } from '#tools/testing';
import { newWorkspace } from '../harness.js';
import { gitHost, newMachine } from './machine.js';

const TAX = 'export function vat(net) {\n  return net * 0.2;\n}\n';

async function nameOf(agent) {
  return (await agent.agents('register', {})).agent_id;
}

export function names(shared) {
  describe('an agent’s name', () => {
    it('comes from its checkout, and outlasts a crash, a switch of branch and a move', async () => {
      const admin = await newWorkspace(shared.fleet);
      const machine = await newMachine(admin);
      const clone = gitHost({ 'tax.js': TAX }).clone();
      const [first, second] = await Promise.all([machine.agentIn(clone), machine.agentIn(clone)]);
      const both = [await nameOf(first), await nameOf(second)];
      const prefix = dirname(both[0]);
      expect(both.toSorted()).toEqual([`${prefix}/shop`, `${prefix}/shop.2`]);

      const { branch: view } = await first.call('activate', { query: 'vat' });
      const checkoutId = view.split('@')[1];
      await first.do('session_start', { agent_id: 'planner' });
      await first.crash();
      clone.git('switch', '--quiet', '-c', 'rates');
      const restarted = await machine.agentIn(clone);
      expect(await restarted.call('mem_add', { content: 'The rates need two deploys.' })).toMatchObject({
        namespace: `agent-runtime:${prefix}/planner`,
      });
      await restarted.do('session_end', {});
      expect(await nameOf(restarted)).toBe(both[0]);

      await second.exit();
      const moved = join(dirname(clone.root), 'store');
      renameSync(clone.root, moved);
      folderAt(moved).write({ 'tax.js': `${TAX}export function duty() {}\n` });
      expect(await restarted.call('activate', { query: 'duty' })).toMatchObject({
        branch: `rates@${checkoutId}`,
        activated: expect.arrayContaining([expect.objectContaining({ node_id: 'file::tax.js::fn::duty' })]),
      });
      expect(await nameOf(restarted)).toBe(both[0]);
    });
  });
}
