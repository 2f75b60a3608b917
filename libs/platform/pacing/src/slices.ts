import { setImmediate } from 'node:timers';

const SLICE_MS = 10;

/** All long work shares one slice in each turn of the event loop, so fifty jobs hold it no longer than one does. */
let sliceEnd: number | undefined;
const waiting: (() => void)[] = [];

export function isSliceSpent(): boolean {
  if (sliceEnd === undefined) {
    sliceEnd = performance.now() + SLICE_MS;
    setImmediate(() => (sliceEnd = undefined));
  }
  return performance.now() >= sliceEnd;
}

/** Jobs go on in the order in which they stopped. */
export function nextSlice(): Promise<void> {
  return new Promise((resume) => {
    waiting.push(resume);
    setImmediate(resumeFirst);
  });
}

function resumeFirst(): void {
  if (isSliceSpent()) setImmediate(resumeFirst);
  else waiting.shift()?.();
}

/** Await it between the steps of long work. It lets other calls be answered, if it is time to. */
export async function pace(): Promise<void> {
  if (isSliceSpent()) await nextSlice();
}
