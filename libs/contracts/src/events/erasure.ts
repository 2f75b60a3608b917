import { z } from 'zod';

/** The record of an erasure. Each topic has its own type, so that whatever follows the topic drops the text. */
export const erasure = {
  data: z.object({ ids: z.array(z.string()) }),
  text: z.object({ reason: z.string().nullable() }),
  marksErasure: true,
  restates: true,
} as const;
