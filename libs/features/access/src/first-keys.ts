import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { MindError } from '#contracts';
import { CONFIG, type Config, Home, StartupError } from '#platform/config';
import { EventLog, LogReader, type Origin } from '#platform/event-log';
import { createKey } from './key.deciders.js';
import { DEFAULT_WORKSPACE, hashOf, newKeyId, randomSecret, workspaceOf } from './key-secret.js';
import { installOperator } from './workspace.deciders.js';

const EVERYTHING = { agents: ['*'], projects: ['*'] };

function origin(commandId: string): Origin {
  return {
    caller: { workspace: DEFAULT_WORKSPACE, keyId: 'server', agent: 'server' },
    command: { id: commandId, argumentsHash: 'none' },
  };
}

/** The keys that a server makes for itself when it starts. */
@Injectable()
export class FirstKeys {
  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly log: EventLog,
    private readonly reader: LogReader,
  ) {}

  async installOperatorKey(): Promise<void> {
    const { MIND_ADMIN_KEY: given, MIND_DATABASE_URL: sharedDatabase, MIND_HOME } = this.config;
    if (given && workspaceOf(given) !== DEFAULT_WORKSPACE) {
      throw new StartupError("MIND_ADMIN_KEY is another workspace's key. Choose a new random value.");
    }
    const home = new Home(MIND_HOME);
    const saved = given ?? home.read('admin.key');
    const secret = saved ?? randomSecret(DEFAULT_WORKSPACE);
    // Saved first: a key that the log knows and nobody holds would lock the operator out.
    if (!saved) home.write('admin.key', secret);
    // Replicas that each generated a key would revoke one another's.
    const mayReplace = given !== undefined || sharedDatabase === undefined;
    const command = { workspace: DEFAULT_WORKSPACE, keyId: newKeyId(), hash: hashOf(secret), mayReplace };
    await this.log.execute(origin(randomUUID()), installOperator, command).catch((error: unknown) => {
      throw error instanceof MindError ? new StartupError(error.message) : error;
    });
    // A key that has just been replaced must not be offered again at the next start.
    if (given && !sharedDatabase && home.read('admin.key') !== given) home.remove('admin.key');
  }

  /** A key for the first client. The command's id is fixed, so only the first start ever gets one. */
  async issueFirstAgentKey(): Promise<string | undefined> {
    // A database that was healed has the event, but not the record of its command.
    const issued = {
      types: ['key.created' as const],
      agent: 'server',
      data: { name: 'agent', role: 'agent' },
    };
    if ((await this.reader.count(DEFAULT_WORKSPACE, { topics: ['access'], ...issued })) > 0) return undefined;
    const secret = randomSecret(DEFAULT_WORKSPACE);
    const grant = {
      key_id: newKeyId(),
      name: 'agent',
      role: 'agent' as const,
      expires_at: null,
      ...EVERYTHING,
    };
    const command = { by: EVERYTHING, grant, hash: hashOf(secret), nonce: '' };
    const { result } = await this.log.execute(origin('first-agent-key'), createKey, command);
    return result.key_id === grant.key_id ? secret : undefined;
  }
}
