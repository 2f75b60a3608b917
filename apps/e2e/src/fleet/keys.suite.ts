import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { MindClient } from '#client';
import { plainFolder, repository } from '#tools/testing';
import { asFiles, cli, newWorkspace, operatorOf, run, user } from '../harness.js';
import { newMachine } from './machine.js';

const FORMATS = join(import.meta.dirname, '../formats');
const CART = { 'cart.py': 'def total():\n    return 0\n' };

/** A machine on which setup connects no tool, and only gets a key. */
function machineWith(files = {}) {
  const home = plainFolder(files, 'data');
  const env = { HOME: plainFolder({}, 'home').root, MIND_HOME: home.root };
  const mind = async (args, more = {}) => {
    const { stdout, stderr } = await run(
      { ...env, ...more },
      [args[0], '--json', ...args.slice(1)],
      '',
      home.root,
    );
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  };
  const saved = () => JSON.parse(readFileSync(join(home.root, 'agent.json'), 'utf8'));
  return {
    env,
    mind,
    setup: async ({ url, key } = {}, ...flags) =>
      (await mind(['setup', 'other', ...flags], { MIND_URL: url, MIND_KEY: key })).key,
    savedKey: () => user(saved().url, saved().key),
    /** The calls of a checkout's bridge. */
    bridge(checkout) {
      const { url, key, prefix } = saved();
      const client = new MindClient({ url, key, defaultAgent: `${prefix}/${checkout}`, project: 'shop' });
      return (name, args = {}) => client.callUnchecked(name, args);
    },
  };
}

function ids({ results }) {
  return results.map(({ id }) => id);
}

export function machineKeys(shared) {
  describe("a machine's key", () => {
    it('reaches only its own agents, whichever key setup was given, and keeps its name for good', async () => {
      const admin = await newWorkspace(shared.fleet);
      const team = await admin.newKey({ name: 'team', agents: ['*'] });
      const forOne = await admin.newKey({ name: 'laptop' });
      const givers = [admin, team, forOne];
      const machines = givers.map(() => machineWith());
      const reports = await Promise.all(machines.map((machine, i) => machine.setup(givers[i])));
      const names = reports.map(({ machine }) => machine);
      expect(new Set(names).size).toBe(3);
      expect(names[2]).toBe('laptop');

      const entries = [];
      for (const [i, machine] of machines.entries()) {
        const note = { agent_id: 'planner', namespace: 'agent-runtime:planner', content: `Quagga ${i}` };
        const { id, namespace } = await machine.savedKey().call('mem_add', note);
        expect(namespace).toBe(`agent-runtime:${names[i]}/planner`);
        entries.push(id);
      }
      for (const [i, machine] of machines.entries()) {
        const key = machine.savedKey();
        expect(await key.found('quagga', { as_agent: 'planner' })).toEqual([entries[i]]);
        const asNext = { id: entries[(i + 1) % 3], agent_id: `${names[(i + 1) % 3]}/planner` };
        expect((await key.refusal('mem_read', asNext)).message).toContain("another machine's agent");
      }

      const [first, second] = machines;
      const withdrawn = first.savedKey();
      expect((await first.mind(['setup', '--remove'])).key.action).toBe('revoke');
      expect((await withdrawn.refusal('health')).code).toBe('unauthenticated');
      await admin.call('key_revoke', { key_id: team.keyId });
      expect((await second.savedKey().refusal('health')).code).toBe('unauthenticated');

      const newcomer = machineWith();
      expect(names).not.toContain((await newcomer.setup(admin, '--machine', names[0])).machine);
      expect((await first.setup(forOne)).machine).toBe(names[0]);
      expect(await first.savedKey().found('quagga', { agent_id: 'planner' })).toEqual([entries[0]]);
      expect((await second.setup(first.savedKey())).problem).toContain(`is for the machine ${names[0]}`);

      const restored = await newWorkspace(shared.fleet);
      await newcomer.setup(restored, '--machine', names[1]);
      await new MindClient(restored).restore(new MindClient(admin).backup());
      expect((await newcomer.savedKey().refusal('health')).code).toBe('unauthenticated');
      expect(names).not.toContain((await newcomer.setup(restored)).machine);
      expect((await second.setup(restored)).machine).toBe(names[1]);
      expect(await second.savedKey().found('quagga', { agent_id: 'planner' })).toEqual([entries[1]]);
    });

    it("keeps each agent's session and entries apart, gives them all one vote, and finds what one has left", async () => {
      const admin = await newWorkspace(shared.fleet);
      await admin.call('ingest', { project: 'shop', files: asFiles(CART) });
      const machine = machineWith();
      await machine.setup(admin, '--machine', 'desk');
      const login = machine.bridge('login');
      const search = machine.bridge('search');

      await login('mem_session_start');
      const { id } = await login('mem_add', { content: 'The quagga is mine' });
      const beside = await search('mem_add', { content: 'Beside' });
      expect(beside.namespace).toBe('shared');
      expect(beside.notice).toBeUndefined();
      expect(ids(await search('mem_search', { query: 'quagga' }))).toEqual([]);
      expect((await machine.mind(['record', 'By the person'])).namespace).toBe('shared');

      await machine.mind(['session', 'start', '--agent-id', 'planner']);
      expect((await machine.mind(['record', 'Planned'])).namespace).toBe('agent-runtime:desk/planner');
      expect((await search('mem_add', { content: 'Still beside' })).namespace).toBe('shared');
      expect(await machine.savedKey().call('mem_session_end')).toMatchObject({ agent_id: 'desk/planner' });
      expect((await login('mem_add', { content: 'Still mine' })).namespace).toBe('agent-runtime:desk/login');

      await admin.call('mem_add', { agent_id: 'ada', namespace: 'agent-runtime:ada', content: 'Hers' });
      expect((await search('mem_agent_list', { private: true })).agents).toMatchObject([
        { agent_id: 'desk/login', private_entries: 2 },
        { agent_id: 'desk/planner', private_entries: 1 },
      ]);
      expect(ids(await search('mem_agent_search', { agent_id: 'login', query: 'quagga' }))).toEqual([id]);
      const copy = await search('mem_agent_share', { agent_id: 'login', chunk_id: id });
      expect(await admin.found('quagga')).toEqual([copy.id]);

      const node_ids = ['file::cart.py::fn::total'];
      const score = async () => (await admin.call('activate', { query: 'total' })).activated[0].score;
      const unlearned = await score();
      await login('learn', { query: 'total', feedback: 'correct', node_ids });
      const once = await score();
      expect(once).toBeGreaterThan(unlearned);
      await search('learn', { query: 'total!', feedback: 'correct', node_ids });
      await search('learn', { agent_id: 'tester', query: 'total?', feedback: 'correct', node_ids });
      expect(await score()).toBeCloseTo(once, 2);
      await admin.call('learn', { query: 'total', feedback: 'correct', node_ids });
      expect(await score()).toBeGreaterThan(once + 0.01);
    });

    it("keeps a role's session through a restart of its bridge, and out of every other bridge", async () => {
      const admin = await newWorkspace(shared.fleet);
      const machine = await newMachine(await admin.newKey({ name: 'laptop' }));
      const checkout = repository(CART, 'shop');
      const first = await machine.agentIn(checkout);
      await first.do('session_start', { agent_id: 'analyzer' });
      await first.exit();

      const outside = await machine.agentIn(plainFolder({}, 'notes'));
      expect((await outside.call('mem_add', { content: 'From outside' })).namespace).toBe('shared');
      expect((await outside.attempt('mem_session_end')).error.code).toBe('not_found');
      const again = await machine.agentIn(checkout);
      const { id, namespace } = await again.call('mem_add', {
        content: 'The quagga uses short-lived tokens',
      });
      expect(namespace).toBe('agent-runtime:laptop/analyzer');
      expect(ids(await again.do('agent_search', { query: 'quagga', include_shared: true }))).toEqual([id]);
      expect(ids(await outside.call('mem_search', { query: 'quagga' }))).toEqual([]);
      const copy = await again.do('agent_share', { chunk_id: id, target: 'shared' });
      expect(ids(await outside.call('mem_search', { query: 'quagga' }))).toEqual([copy.id]);
      expect(await again.do('session_end', { summary: 'Done' })).toMatchObject({ ended: true });
    });

    it("shares its short names with the person who has the server's own key", async () => {
      const admin = await newWorkspace(shared.fleet);
      await admin.call('mem_add', { agent_id: 'ada', content: 'Ada was here' });
      const machine = machineWith({ 'admin.key': admin.key, url: admin.url });
      await machine.setup({}, '--machine', 'desk');

      await machine.mind(['session', 'start', '--agent-id', 'planner']);
      const { id, namespace } = await machine.bridge('shop')('mem_add', {
        agent_id: 'planner',
        content: 'Quagga',
      });
      expect(namespace).toBe('agent-runtime:desk/planner');
      expect(ids(await machine.mind(['agent', 'search', 'quagga', '--agent-id', 'planner']))).toEqual([id]);
      const { thread } = await machine.mind([
        'agents',
        'thread-start',
        '--subject',
        's',
        '--member',
        'planner',
      ]);
      expect(thread.members).toContain('desk/planner');
      expect((await machine.mind(['session', 'start', '--agent-id', 'ada'])).agent_id).toBe('ada');
      const wrapped = await run(machine.env, [
        'session',
        'wrap',
        '--agent-id',
        'ada',
        '--',
        'printenv',
        'MIND_AGENT',
      ]);
      expect(wrapped.stdout).toBe('desk/ada\n');
    });

    it('is what a key of format 1 becomes, and still reaches what that key stored', async () => {
      const { key } = await operatorOf(shared.fleet).call('workspace_create', { name: 'setup-1' });
      const admin = user(shared.fleet.url, key);
      await new MindClient(admin).restore([readFileSync(join(FORMATS, 'setup-1.gz'))], { keys: true });
      const old = {
        ...JSON.parse(readFileSync(join(FORMATS, 'setup-1.agent.json'), 'utf8')),
        url: admin.url,
      };
      const oldKey = user(old.url, old.key);
      const [ofAda] = await oldKey.found('tapir', { agent_id: 'ada' });

      const machine = await newMachine(admin);
      const asNew = await machine.agentIn(repository(CART, 'other'));
      for (const agent_id of ['shop-agent', 'planner'])
        expect(ids(await asNew.call('mem_search', { query: 'quagga okapi', agent_id }))).toEqual([]);

      // As the release left it, and before setup has run again.
      machine.mindHome.write({ 'agent.json': JSON.stringify(old), 'machine.json': null });
      // The fixture's repository had other commits.
      const checkout = repository(CART, 'shop');
      await cli(admin, checkout.root).json('project', 'add', 'shop', '--here');
      const agent = await machine.agentIn(checkout);
      const { session_id } = await oldKey.call('mem_session_start', { agent_id: 'shop-agent' });
      expect((await agent.call('mem_add', { content: 'In a session that was left open' })).namespace).toMatch(
        /^agent-runtime:[^/]+\/shop$/,
      );
      expect((await agent.do('session_list')).sessions[0]).toMatchObject({ session_id, state: 'open' });
      expect(await agent.do('session_end')).toMatchObject({ session_id, ended: true });
      expect((await agent.call('mem_add', { content: 'After its end' })).namespace).toBe('shared');
      const { agent_id: name } = await agent.do('session_start', {});
      expect(name).toMatch(/^[^/]+\/shop$/);
      const meanwhile = await agent.call('mem_add', { content: 'The zebra came later' });
      expect(ids(await agent.call('mem_search', { query: 'quagga' }))).toHaveLength(1);

      const setup = JSON.parse((await machine.mind(machine.userHome, ['setup', 'claude', '--json'])).stdout);
      expect(setup.key).toMatchObject({ action: 'update', machine: name.split('/')[0] });
      expect((await oldKey.refusal('mem_read', { id: ofAda, agent_id: 'ada' })).code).toBe('not_found');

      expect(ids(await agent.call('mem_search', { query: 'zebra' }))).toEqual([meanwhile.id]);
      const [earlier] = ids(await agent.do('agent_search', { query: 'quagga', include_shared: false }));
      expect(await agent.do('agent_share', { chunk_id: earlier })).toMatchObject({ namespace: 'shared' });
      expect(await oldKey.found('okapi', { agent_id: 'planner' })).toHaveLength(1);
      expect((await oldKey.call('mem_add', { content: 'Still planning' })).namespace).toBe(
        'agent-runtime:planner',
      );
      expect(await oldKey.call('mem_session_end')).toMatchObject({ agent_id: 'planner', ended: true });
      const asBefore = { agent_id: 'shop-agent' };
      expect((await oldKey.call('perspective_list', asBefore)).perspectives).toHaveLength(1);
      const { messages } = await oldKey.call('agents', { mode: 'history', thread: 'rounding', ...asBefore });
      expect(messages).toMatchObject([{ subject: 'Totals' }]);

      const withCopy = machineWith({ 'agent.json': JSON.stringify(old) });
      expect((await withCopy.setup()).problem).toContain(`is for the machine ${setup.key.machine}`);
      expect((await withCopy.setup(admin)).action).toBe('create');
      expect(await oldKey.found('okapi', { agent_id: 'planner' })).toHaveLength(1);
    });

    it("is derived from a team's key that format 1 saved, which stays as it is for the others who hold it", async () => {
      const admin = await newWorkspace(shared.fleet);
      const given = await admin.newKey({ name: 'laptop' });
      const id = await given.add('The quagga is mine', { namespace: 'agent-runtime:laptop' });
      const machine = machineWith({ 'agent.json': JSON.stringify({ url: given.url, key: given.key }) });
      expect(await machine.setup()).toMatchObject({ action: 'update', machine: 'laptop' });
      expect((await machine.setup(given)).action).toBe('none');
      expect(machine.savedKey().key).not.toBe(given.key);
      expect(ids(await machine.bridge('shop')('mem_search', { query: 'quagga' }))).toEqual([id]);
      expect(await given.found('quagga')).toEqual([id]);
    });
  });
}
