import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { MindError } from '#contracts';
import { Authenticator } from '#features/access';
import { deadline } from '#platform/bus';
import type { Session } from './session.js';

const SIGN_IN_MS = 8_000;

@Injectable()
export class Sessions {
  constructor(private readonly authenticator: Authenticator) {}

  async open(headers: IncomingHttpHeaders): Promise<Session> {
    const late = (): MindError =>
      new MindError('unavailable', 'The database did not answer in time. Nothing was changed.');
    return {
      ...(await deadline(this.authenticator.signIn(headers.authorization), SIGN_IN_MS, late)),
      headers,
    };
  }
}
