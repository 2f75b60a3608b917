import { hash } from 'node:crypto';
import { MindError } from '#contracts';
import { citationsIn, type Reading } from '../reading.js';
import type { BriefRow } from '../table/entry-view.js';

const CODE_LENGTH = 12;

/** A short hash of the code that an entry's refs stand for in the caller's views. Reformatting a symbol keeps it. */
export async function codeOf({ code }: Reading, row: BriefRow): Promise<string> {
  const { anchors } = await code.anchor(citationsIn(row), row.refs);
  const prints = anchors.map((anchor) => [anchor.ref, anchor.path, anchor.print ?? anchor.hash]);
  return hash('sha256', JSON.stringify(prints)).slice(0, CODE_LENGTH);
}

/** The refusal does not give the new hash, so that the caller has to look at the code to get it. */
export async function refuseOtherCode(reading: Reading, row: BriefRow, expected?: string): Promise<void> {
  if (expected === undefined || expected === (await codeOf(reading, row))) return;
  throw new MindError('conflict', 'The code that the entry cites is not the code that you saw.', {
    hint: 'Call mem_read with diff, check the entry again, and pass the version and the code that it gives.',
  });
}
