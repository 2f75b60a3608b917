import { z } from 'zod';
import { defineOperation, type Service } from '../operation.js';
import { reasonSchema } from './entries.js';

const erasing = {
  category: 'access',
  role: 'admin',
  effect: 'changes',
  deadlineMs: 60_000,
  input: {
    id: z
      .string()
      .trim()
      .min(1)
      .max(2_000)
      .describe(
        "Of an entry, proposal, session, message, thread, node, edge, trail, lock, perspective or lesson; a file's node id; or an agent's name, for its card and its task.",
      ),
    reason: reasonSchema.optional().describe('It is kept, so do not quote the text.'),
  },
  output: z.object({
    erased: z.array(z.string()).describe('What was named, and its copies.'),
    notice: z.string().optional(),
  }),
} as const;

export const erase = defineOperation({
  ...erasing,
  name: 'erase',
  service: 'gateway',
  description:
    "Destroy something's text for good, with its copies and vectors. The history keeps that it was done.",
});

/** Each feature erases what it owns. The gateway picks one by the id. */
function eraserOf<const Name extends string>(name: Name, service: Service) {
  return defineOperation({ ...erasing, name, service, description: 'Erase what one feature owns.' });
}

export const memoryErase = eraserOf('memory_erase', 'memory');
export const sourcesErase = eraserOf('sources_erase', 'ingest');
export const threadsErase = eraserOf('threads_erase', 'threads');
export const reasoningErase = eraserOf('reasoning_erase', 'graph');
export const investigationsErase = eraserOf('investigations_erase', 'graph');
export const learningErase = eraserOf('learning_erase', 'graph');
/** Answers once the message that quoted a trail or a lock is erased. The graph service calls it. */
export const noticeErase = eraserOf('notice_erase', 'threads');

export const ERASERS = [
  memoryErase,
  sourcesErase,
  threadsErase,
  reasoningErase,
  investigationsErase,
  learningErase,
  noticeErase,
];
