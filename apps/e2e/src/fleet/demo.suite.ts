import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { plainFolder } from '#tools/testing';
import { cli, newWorkspace } from '../harness.js';

export function demo(shared) {
  describe('mind demo', () => {
    it('plays on a running server, and then again on one of its own, and sets up nothing', async () => {
      const admin = await newWorkspace(shared.fleet);
      const home = plainFolder({}, 'home');
      const mind = cli(admin, home.root, { HOME: home.root });
      const first = await mind.out('demo');
      const position = await admin.position();
      const second = await mind.out('demo');
      for (const part of [
        'Fleetmind: Another agent has claimed src/payments/charge.ts',
        'conflict: demo/fix-payments holds',
        'From demo/more-retries: Will you be long',
        'gotcha: A 504',
        'rejected: Never',
        'demo/more-retries now holds chargeOrder',
        'downgraded',
      ])
        expect([first, second]).toEqual([expect.stringContaining(part), expect.stringContaining(part)]);
      expect(second).toContain('Your server has demo-shop already');
      expect(await admin.position()).toBe(position);
      expect(readdirSync(home.root)).toEqual([]);
    });
  });
}
