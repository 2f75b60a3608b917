import { createHash } from 'node:crypto';
import { startHttpStub } from './http-stub.js';

/** The stub's only idea of meaning. */
const SYNONYMS = { automobile: 'car', physician: 'doctor', feline: 'cat' };

/** A sum of one pseudo-random direction for each word. Another salt makes another model. */
function embed(text, { dimension, salt }) {
  const vector = new Array(dimension).fill(0);
  for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['']) {
    const bytes = createHash('shake256', { outputLength: dimension })
      .update(salt + (SYNONYMS[word] ?? word))
      .digest();
    bytes.forEach((byte, i) => (vector[i] += byte / 127.5 - 1));
  }
  return vector;
}

/** A stand-in for an OpenAI-compatible embedding server. Change `model` while it runs to change its behaviour. */
export async function startEmbeddingStub(initial = {}) {
  const model = {
    dimension: 64,
    salt: '',
    status: 200,
    before: async () => {},
    refuses: () => false,
    ...initial,
  };
  const stub = await startHttpStub(async ({ body }) => {
    await model.before(body.input);
    if (model.status !== 200) return { status: model.status };
    if (body.input.some(model.refuses)) return { status: 400 };
    // Reversed, since the API promises no order.
    return {
      body: { data: body.input.map((text, index) => ({ index, embedding: embed(text, model) })).reverse() },
    };
  });
  const settings = {
    MIND_EMBEDDINGS: 'openai',
    MIND_EMBEDDINGS_URL: `${stub.url}/v1`,
    MIND_EMBEDDINGS_MODEL: 'stub',
  };
  return { ...stub, model, settings };
}
