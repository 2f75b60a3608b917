import { z } from 'zod';
import type { EventDefinition } from './event.js';

export const LOG_STREAM = 'log';

/** What the log says of itself, after a failover or a restore has cost it its end. */
export const LOG_EVENTS = [
  // It takes the place of a lost event, so that a position which a reader has passed is never given to a new one.
  { type: 'position.skipped', topic: 'log', data: z.object({}), text: z.null(), restates: true },
  {
    type: 'log.rewound',
    topic: 'log',
    /** The events after `kept`, up to `lost_up_to` at least, were lost. */
    data: z.object({ kept: z.int(), lost_up_to: z.int() }),
    text: z.null(),
    restates: true,
    positions: [['kept'], ['lost_up_to']],
  },
] as const satisfies readonly EventDefinition[];
