import { trace } from '@opentelemetry/api';
import { destination, pino } from 'pino';
import { messageOf } from '#contracts';

/** JSON lines on standard error. Standard output is for people. */
export const logger = pino(
  {
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    mixin: () => ({ trace_id: trace.getActiveSpan()?.spanContext().traceId }),
    serializers: {
      // Only these fields: a database error carries its query's parameters, which are users' text.
      err: (error: unknown) => ({ message: messageOf(error), stack: (error as Error | undefined)?.stack }),
    },
  },
  destination({ dest: 2, sync: true }),
);
