import { type Config, StartupError } from '#platform/config';
import type { EmbeddingModel } from './embedding-model.js';
import { LocalModel } from './local-model.js';
import { OpenAiModel } from './openai-model.js';

const DEFAULT_LOCAL_MODEL = 'Xenova/all-MiniLM-L6-v2';

export function chooseEmbeddingModel(config: Config, env: NodeJS.ProcessEnv): EmbeddingModel | undefined {
  const { MIND_EMBEDDINGS_URL: url, MIND_EMBEDDINGS_MODEL: name } = config;
  switch (config.MIND_EMBEDDINGS) {
    case 'none':
      return undefined;
    case 'local':
      return new LocalModel({
        name: name ?? DEFAULT_LOCAL_MODEL,
        hub: url ?? 'https://huggingface.co',
        cache: config.MIND_MODEL_CACHE,
      });
    case 'openai':
      if (!url || !name) {
        throw new StartupError('MIND_EMBEDDINGS=openai needs MIND_EMBEDDINGS_URL and MIND_EMBEDDINGS_MODEL.');
      }
      return new OpenAiModel({
        url,
        name,
        batchSize: config.MIND_EMBEDDINGS_BATCH,
        key: keyFor(url, config, env),
      });
  }
}

function keyFor(
  url: string,
  { MIND_EMBEDDINGS_AUTH: auth }: Config,
  env: NodeJS.ProcessEnv,
): string | undefined {
  const { protocol, hostname, username, password } = new URL(url);
  if (username || password) {
    throw new StartupError(
      'MIND_EMBEDDINGS_URL must not hold credentials. Use MIND_EMBEDDINGS_AUTH=env:NAME.',
    );
  }
  if (auth === 'none') return undefined;
  const variable = auth.slice('env:'.length);
  const key = env[variable]?.trim();
  if (!key || /\s/.test(key)) {
    throw new StartupError(`MIND_EMBEDDINGS_AUTH names the variable ${variable}, which does not hold a key.`);
  }
  if (protocol !== 'https:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) {
    throw new StartupError('A key is sent only over https or to this machine. Change MIND_EMBEDDINGS_URL.');
  }
  return key;
}
