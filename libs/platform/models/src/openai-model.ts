import { z } from 'zod';
import { findSecret } from '#platform/secrets';
import { type EmbeddingModel, TextRefused } from './embedding-model.js';

const TIMEOUT_MS = 60_000;
/** Servers answer an input that is too long with any of these; llama.cpp's is 500. */
const STATUSES_FOR_BAD_INPUT = [400, 413, 422, 500];

const replySchema = z.object({
  data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })),
});

interface Settings {
  /** With its `/v1`. */
  url: string;
  name: string;
  batchSize: number;
  key?: string;
}

/** Any server with OpenAI's `/embeddings`. It never retries: the indexer does, from its checkpoint. */
export class OpenAiModel implements EmbeddingModel {
  readonly name: string;
  readonly batchSize: number;
  private readonly underWay = new Set<AbortController>();

  constructor(private readonly settings: Settings) {
    this.name = settings.name;
    this.batchSize = settings.batchSize;
  }

  async embed(texts: string[]): Promise<number[][]> {
    for (const text of texts) {
      const secret = findSecret(text);
      if (secret) throw new TextRefused(`it seems to hold ${secret.kind}, so it was not sent to the model`);
    }
    const reply = replySchema.safeParse(await this.post(texts));
    if (!reply.success) throw new Error('the embedding server did not answer with a list of embeddings');
    // The API promises an index with each vector, and no order.
    const items = reply.data.data.toSorted((a, b) => a.index - b.index);
    const width = items[0]?.embedding.length;
    if (
      items.length !== texts.length ||
      items.some((item, i) => item.index !== i || item.embedding.length !== width)
    ) {
      throw new Error(
        `the embedding server did not answer ${texts.length} texts with as many vectors of one width`,
      );
    }
    return items.map(({ embedding }) => embedding);
  }

  close(): Promise<void> {
    for (const request of this.underWay) request.abort();
    return Promise.resolve();
  }

  private async post(input: string[]): Promise<unknown> {
    const { url, name, key } = this.settings;
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(new Error('the embedding server timed out')), TIMEOUT_MS);
    this.underWay.add(request);
    try {
      const response = await fetch(`${url.replace(/\/+$/, '')}/embeddings`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model: name, input, encoding_format: 'float' }),
        redirect: 'error',
        signal: request.signal,
      });
      // Neither a refusal's body nor a parser's message is passed on: they may echo the text.
      if (response.ok) return await response.json().catch(() => undefined);
      await response.body?.cancel();
      const failure = `the embedding server answered HTTP ${response.status}`;
      throw STATUSES_FOR_BAD_INPUT.includes(response.status) ? new TextRefused(failure) : new Error(failure);
    } finally {
      clearTimeout(timer);
      this.underWay.delete(request);
    }
  }
}
