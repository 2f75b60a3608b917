import { z } from 'zod';
import { LIMITS } from './limits.js';

export function pageArguments(defaultLimit: number): {
  limit: z.ZodOptional<z.ZodInt>;
  cursor: z.ZodOptional<z.ZodString>;
} {
  return {
    limit: z.int().min(1).max(LIMITS.pageSize).optional().describe(`Default ${defaultLimit}.`),
    cursor: z
      .string()
      .refine((cursor) => /^\d{1,15}$/.test(cursor), 'is not a next_cursor that this server returned')
      .optional()
      .describe('The next_cursor of the page before.'),
  };
}

export const pageResult = {
  next_cursor: z.string().nullable().describe('Null on the last page.'),
  truncated: z.boolean().describe('True when more follows than this answer holds.'),
};

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
  truncated: boolean;
}

interface PageRequest<Item> {
  /** The caller's own limit. Without one, the page also keeps to the default answer size. */
  limit: number | undefined;
  defaultLimit: number;
  cursorAfter: (last: Item, count: number) => number;
}

/** Cuts a page from candidates, which hold at least one item beyond the limit if more exist. */
export function cutPage<Item>(candidates: Item[], request: PageRequest<Item>): Page<Item> {
  let room: number = request.limit === undefined ? LIMITS.defaultAnswerBytes : LIMITS.largestAnswerBytes;
  const items: Item[] = [];
  for (const item of candidates.slice(0, request.limit ?? request.defaultLimit)) {
    room -= Buffer.byteLength(JSON.stringify(item));
    if (room < 0 && items.length > 0) break;
    items.push(item);
  }
  const last = items.at(-1);
  const truncated = last !== undefined && items.length < candidates.length;
  return {
    items,
    next_cursor: truncated ? String(request.cursorAfter(last, items.length)) : null,
    truncated,
  };
}
