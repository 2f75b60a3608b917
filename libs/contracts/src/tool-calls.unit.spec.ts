import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { callTool, progressTo } from './tool-calls.js';

const guarded = { isGuarded: () => true };
const echo = async (call) => ({ timed_out: true, call });

describe('a guarded mem_do', () => {
  it.each([
    ['mem_do', 'delete_node'],
    ['mem_do', ' remove '],
    ['mem_do', 'm1nd.trail.remove'],
    ['m1nd.mem.do', 'delete.edge'],
    ['mem_do', 'erase'],
  ])('called as %s refuses "%s", and says where it is', async (name, action) => {
    const run = vi.fn();
    await expect(callTool({ name, args: { action } }, guarded, run)).rejects.toMatchObject({
      code: 'forbidden',
      hint: expect.stringContaining('mem_delete'),
    });
    expect(run).not.toHaveBeenCalled();
  });

  it.each(['update', 'ack', 'retire', 'lock_release', 'update_node', 'ingest', 'help', 'mistyped'])(
    'passes %s on',
    async (action) => {
      const call = { name: 'mem_do', args: { action } };
      expect((await callTool(call, guarded, echo)).call).toEqual(call);
    },
  );

  it("leaves deletions to mem_delete, to an operation's own name, and to a mem_do that is marked", async () => {
    const args = { action: 'delete_node' };
    const sent = async (name, client) => (await callTool({ name, args }, client, echo)).call.name;
    expect(await sent('mem_delete', guarded)).toBe('mem_do');
    expect(await sent('delete_node', guarded)).toBe('delete_node');
    expect(await sent('mem_do', { isGuarded: () => false })).toBe('mem_do');
  });
});

describe('a wait', () => {
  const wait = (timeout_secs) => ({ name: 'agents', args: { mode: 'wait', timeout_secs } });

  it.each([
    wait(120),
    wait('120'),
    { name: 'mem_do', args: { action: 'agents', params: '{"mode":"wait","timeout_secs":120}' } },
  ])('ends before a client gives up, and says so: %j', async (call) => {
    expect(await callTool(call, guarded, echo)).toMatchObject({
      call: wait(50),
      notice: expect.stringContaining('50 seconds'),
    });
  });

  it('is left as it is when it is short, or its client is patient', async () => {
    expect(await callTool(wait(50), guarded, echo)).toEqual({ timed_out: true, call: wait(50) });
    const patient = { ...guarded, isPatient: true };
    expect(await callTool(wait(120), patient, echo)).toEqual({ timed_out: true, call: wait(120) });
  });

  it('has no notice when mail came', async () => {
    expect(await callTool(wait(120), guarded, async () => ({ timed_out: false }))).toEqual({
      timed_out: false,
    });
  });

  it('reports progress until it ends', async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const seconds = [];
    const client = { ...guarded, onProgress: ({ progress }) => seconds.push(progress) };
    const answer = callTool(wait(30), client, () => new Promise((resolve) => setTimeout(resolve, 5_000, {})));
    await vi.advanceTimersByTimeAsync(30_000);
    await answer;
    expect(seconds).toEqual([0, 2, 4]);
  });
});

it('reports progress only on request, and never backwards', () => {
  const notify = vi.fn(async () => {});
  expect(progressTo(undefined, notify)).toBeUndefined();
  const report = progressTo(0, notify);
  for (const progress of [5, 5, 2, 9]) report({ progress });
  expect(notify.mock.calls.map(([{ params }]) => params)).toEqual([
    { progressToken: 0, progress: 5 },
    { progressToken: 0, progress: 9 },
  ]);
});
