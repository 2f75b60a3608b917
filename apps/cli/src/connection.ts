import { MindClient } from '#client';
import { MindError } from '#contracts';
import { Home, readConfig } from '#platform/config';

export function connect(): MindClient {
  const config = readConfig(process.env);
  const home = new Home(config.MIND_HOME);
  const localUrl = home.read('url') ?? `http://127.0.0.1:${config.MIND_PORT}`;
  const url = config.MIND_URL ?? localUrl;
  const origin = (address: string): string => new URL(address).origin.replace('//localhost', '//127.0.0.1');
  // The operator key on this disk goes to the server that wrote it, and to no other.
  const localKey =
    origin(url) === origin(localUrl) ? (config.MIND_ADMIN_KEY ?? home.read('admin.key')) : undefined;
  const key = config.MIND_KEY ?? localKey;
  if (!key) {
    throw new MindError('unauthenticated', `There is no key for ${url}.`, {
      hint: 'Set MIND_KEY, or start a local server with `mind serve`.',
    });
  }
  return new MindClient({ url, key, agent: config.MIND_AGENT });
}
