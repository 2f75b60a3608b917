import { closeSync, openSync, writeSync } from 'node:fs';

const PAGE_BYTES = 8_192;

/** Fills one page of a Postgres file, as a failing disk might. */
export function overwritePage(file: string, page: number, filling: string | number = 0): void {
  const descriptor = openSync(file, 'r+');
  writeSync(descriptor, Buffer.alloc(PAGE_BYTES, filling), 0, PAGE_BYTES, page * PAGE_BYTES);
  closeSync(descriptor);
}
