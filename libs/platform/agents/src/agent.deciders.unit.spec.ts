import { expect, it } from 'vitest';
import { given } from '#tools/testing';
import { registerAgent } from './agent.deciders.js';

it('a registration keeps what a later one leaves out', () => {
  const register = (history, more) =>
    given(registerAgent, ...history).when({ agent: 'ada', project: null, ...more }).events;
  const first = register([], { description: 'Plans' });
  expect(register(first, { color: '#fff' })).toMatchObject([
    { data: { color: '#fff' }, text: { description: 'Plans' } },
  ]);
  expect(register(first)).toEqual([]);
});
