import { appendFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { plainFolder } from '#tools/testing';
import { fileOf } from './files.js';
import { SessionFile } from './session-file.js';

it('decides again when another hook records its step first, and so does not say what that one said', () => {
  const { root: home } = plainFolder();
  const file = new SessionFile(home, 's', 'ada');
  file.update(() => ({ step: { prompted: true } }));
  const ofRival = { after: 1, writer: 0, step: { listener: 'ada', warned: ['a'] } };
  let isFirstTry = true;
  const { step } = file.update(({ warned }) => {
    if (isFirstTry) appendFileSync(fileOf(home, 's', 'jsonl'), `\n{"cut short\n${JSON.stringify(ofRival)}`);
    isFirstTry = false;
    return { step: { prompted: true, warned: ['a', 'b'].filter((claim) => !warned.has(claim)) } };
  });
  expect(step.warned).toEqual(['b']);
  expect(file.read()).toMatchObject({ prompts: 2, warned: new Set(['a', 'b']) });
});
