import { describe, expect, it, onTestFinished } from 'vitest';
import { readConfig } from '#platform/config';
import { opaque, startHttpStub } from '#tools/testing';
import { chooseEmbeddingModel } from './choose-model.js';
import { TextRefused } from './embedding-model.js';

async function serverThat(answer) {
  const stub = await startHttpStub(answer);
  onTestFinished(stub.stop);
  return stub;
}

function modelAt(url, more = {}) {
  const env = { MIND_EMBEDDINGS: 'openai', MIND_EMBEDDINGS_URL: url, MIND_EMBEDDINGS_MODEL: 'm', ...more };
  return chooseEmbeddingModel(readConfig(env), env);
}

describe('an OpenAI-compatible model', () => {
  it('asks for floats with its key, and places vectors by their index', async () => {
    const server = await serverThat(() => ({
      body: {
        data: [
          { index: 1, embedding: [0, 1] },
          { index: 0, embedding: [1, 0] },
        ],
      },
    }));
    const model = modelAt(`${server.url}/v1/`, { MIND_EMBEDDINGS_AUTH: 'env:K', K: 'k1' });
    expect(await model.embed(['a', 'b'], 'passage')).toEqual([
      [1, 0],
      [0, 1],
    ]);
    expect(server.requests).toMatchObject([
      {
        url: '/v1/embeddings',
        headers: { authorization: 'Bearer k1' },
        body: { model: 'm', input: ['a', 'b'], encoding_format: 'float' },
      },
    ]);
  });

  it.each([
    ['too few vectors', { body: { data: [{ index: 0, embedding: [1] }] } }, 'as many vectors'],
    [
      'two widths',
      {
        body: {
          data: [
            { index: 0, embedding: [1] },
            { index: 1, embedding: [1, 2] },
          ],
        },
      },
      'one width',
    ],
    [
      'something else',
      { body: 'private words' },
      /^the embedding server did not answer with a list of embeddings$/,
    ],
    ['a rate limit', { status: 429 }, 'HTTP 429'],
  ])('fails on %s', async (_, reply, message) => {
    await expect(modelAt((await serverThat(() => reply)).url).embed(['a', 'b'], 'passage')).rejects.toThrow(
      message,
    );
  });

  it.each([429, 500])(
    'asks nothing more, for any purpose, while the Retry-After of a %i lasts',
    async (status) => {
      const server = await serverThat(() => ({ status, headers: { 'retry-after': '60' } }));
      const model = modelAt(server.url);
      for (const purpose of ['passage', 'query', 'passage'])
        await expect(model.embed(['a'], purpose)).rejects.toMatchObject({
          about: { status, waitMs: expect.any(Number) },
        });
      expect(server.requests).toHaveLength(1);
    },
  );

  it('follows no redirect', async () => {
    const elsewhere = await serverThat(() => ({}));
    const server = await serverThat(() => ({ status: 307, headers: { location: elsewhere.url } }));
    await expect(modelAt(server.url).embed(['a'], 'query')).rejects.toThrow();
    expect(elsewhere.requests).toEqual([]);
  });

  it('is never sent a secret', async () => {
    const server = await serverThat(() => ({}));
    await expect(modelAt(server.url).embed([`ghp_${opaque(36)}`], 'query')).rejects.toBeInstanceOf(
      TextRefused,
    );
    expect(server.requests).toEqual([]);
  });

  it('is refused at start if its key would travel in the clear', () => {
    expect(() => modelAt('http://models.invalid/v1', { MIND_EMBEDDINGS_AUTH: 'env:K', K: 'k1' })).toThrow(
      'only over https',
    );
  });
});
