import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  type Call,
  cutPage,
  KEY_PAGE,
  keyCreate,
  keyList,
  keyRevoke,
  type ResultOf,
  workspaceCreate,
} from '#contracts';
import { Handles } from '#platform/bus';
import { EventLog } from '#platform/event-log';
import { createKey, revokeKey } from './key.deciders.js';
import { derivedSecret, hashOf, newKeyId } from './key-secret.js';
import { Keyrings } from './keyrings.js';
import { stateOf } from './keys.js';
import { createWorkspace } from './workspace.deciders.js';

@Injectable()
export class AccessHandlers {
  constructor(
    private readonly log: EventLog,
    private readonly keyrings: Keyrings,
  ) {}

  @Handles(workspaceCreate)
  async createWorkspace(
    call: Call<typeof workspaceCreate>,
    credential: string,
  ): Promise<ResultOf<typeof workspaceCreate>> {
    const workspace = call.args.name;
    const nonce = randomUUID();
    const hash = hashOf(derivedSecret(credential, nonce, workspace));
    const origin = { ...call, caller: { ...call.caller, workspace } };
    const { result } = await this.log.execute(origin, createWorkspace, {
      workspace,
      keyId: newKeyId(),
      hash,
      nonce,
    });
    return { workspace, key_id: result.key_id, key: derivedSecret(credential, result.nonce, workspace) };
  }

  @Handles(keyCreate)
  async createKey(call: Call<typeof keyCreate>, credential: string): Promise<ResultOf<typeof keyCreate>> {
    const { caller, args } = call;
    const nonce = randomUUID();
    const grant = {
      key_id: newKeyId(),
      name: args.name,
      role: args.role,
      agents: args.agents?.length ? args.agents : [args.name],
      projects: args.projects ?? (args.project ? [args.project] : caller.projects),
      expires_at: args.expires_in ? new Date(Date.now() + args.expires_in * 1000).toISOString() : null,
    };
    const hash = hashOf(derivedSecret(credential, nonce, caller.workspace));
    const creator = (await this.keyrings.at(caller.workspace, call.head)).keys.get(caller.keyId);
    const by = { ...caller, expires_at: creator?.expires_at };
    const { result } = await this.log.execute(call, createKey, { by, grant, hash, nonce });
    const key = derivedSecret(credential, result.nonce, caller.workspace);
    return { key_id: result.key_id, key, expires_at: result.expires_at };
  }

  @Handles(keyRevoke)
  async revokeKey(call: Call<typeof keyRevoke>): Promise<ResultOf<typeof keyRevoke>> {
    const command = { by: call.caller, keyId: call.args.key_id, now: new Date().toISOString() };
    const { result } = await this.log.execute(call, revokeKey, command);
    return { key_id: result.key_id, revoked: true };
  }

  @Handles(keyList)
  async listKeys({ caller, args, head }: Call<typeof keyList>): Promise<ResultOf<typeof keyList>> {
    const keyring = await this.keyrings.at(caller.workspace, head);
    const now = new Date().toISOString();
    const offset = Number(args.cursor ?? 0);
    const keys = [...keyring.keys.values()].slice(offset).map((key) => ({
      key_id: key.key_id,
      name: key.name,
      role: key.role,
      agents: key.agents,
      projects: key.projects,
      state: stateOf(key, now),
      created_at: keyring.createdAt.get(key.key_id) ?? '',
      expires_at: key.expires_at,
    }));
    const { items, ...page } = cutPage(keys, {
      limit: args.limit,
      defaultLimit: KEY_PAGE,
      cursorAfter: (_, count) => offset + count,
    });
    return { keys: items, ...page };
  }
}
