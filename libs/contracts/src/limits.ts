export const LIMITS = {
  requestBytes: 8 * 1024 * 1024,
  nestingDepth: 64,
  /** Arrays and objects in one request, which bounds the work of parsing it. */
  containers: 50_000,
  nameLength: 128,
  contentLength: 100_000,
  titleLength: 300,
  queryLength: 10_000,
  tags: 50,
  refs: 100,
  refLength: 1_000,
  batchEntries: 500,
  pageSize: 200,
  /** About 3,500 tokens, leaving room for the fields around a list or a text. */
  defaultAnswerBytes: 14_000,
  /** For a caller who asked for more. It must fit in one bus message. */
  largestAnswerBytes: 800_000,
} as const;
