import { Module } from '@nestjs/common';
import { AccessHandlers } from './access.handlers.js';
import { Activity } from './activity.js';
import { Authenticator } from './authenticator.js';
import { FirstKeys } from './first-keys.js';
import { Keyrings } from './keyrings.js';
import { SettingsHandlers } from './settings.handlers.js';

@Module({
  providers: [AccessHandlers, Activity, Authenticator, FirstKeys, Keyrings, SettingsHandlers],
  exports: [Activity, Authenticator, FirstKeys],
})
export class AccessModule {}
