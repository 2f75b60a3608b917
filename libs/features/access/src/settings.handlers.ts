import { Injectable } from '@nestjs/common';
import {
  type Call,
  MindError,
  type Settings,
  settingsSchema,
  workspaceConfigure,
  workspaceSettings,
} from '#contracts';
import { Handles } from '#platform/bus';
import { EventLog, WorkspaceSettings } from '#platform/event-log';
import { configureWorkspace } from './settings.deciders.js';

@Injectable()
export class SettingsHandlers {
  constructor(
    private readonly log: EventLog,
    private readonly settings: WorkspaceSettings,
  ) {}

  @Handles(workspaceSettings)
  show({ caller, head }: Call<typeof workspaceSettings>): Promise<Settings> {
    return this.settings.at(caller.workspace, head);
  }

  @Handles(workspaceConfigure)
  async configure(call: Call<typeof workspaceConfigure>): Promise<Settings> {
    if (!call.caller.projects.includes('*'))
      throw new MindError('forbidden', 'Settings hold for every project, and this key reaches only some.');
    return (await this.log.execute(call, configureWorkspace, settingsSchema.partial().parse(call.args)))
      .result;
  }
}
