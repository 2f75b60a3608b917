import { z } from 'zod';
import { ROLES } from '../operation.js';
import { settingsSchema } from '../operations/settings.js';
import type { EventDefinition } from './event.js';

export const grantSchema = z.object({
  key_id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  agents: z.array(z.string()),
  projects: z.array(z.string()),
  expires_at: z.string().nullable(),
});

export const ACCESS_EVENTS = [
  { type: 'workspace.created', topic: 'access', data: z.object({ name: z.string() }), text: z.null() },
  { type: 'workspace.rekeyed', topic: 'access', data: z.object({ key_id: z.string() }), text: z.null() },
  // The hash sits in the text field because the feed never shows that.
  { type: 'key.created', topic: 'access', data: grantSchema, text: z.object({ hash: z.string() }) },
  { type: 'key.revoked', topic: 'access', data: z.object({ key_id: z.string() }), text: z.null() },
  // Only what was chosen, so that the rest follows the defaults of later releases.
  {
    type: 'workspace.configured',
    topic: 'settings',
    data: settingsSchema.partial(),
    text: z.null(),
    restates: true,
  },
] as const satisfies readonly EventDefinition[];

export const SETTINGS_STREAM = 'settings';
