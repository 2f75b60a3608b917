import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import * as tokenizers from '@huggingface/tokenizers';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { MODEL_FILES } from './model-files.js';

const MOST_TOKENS = 512;

export interface Task {
  folder: string;
  pooling: 'first' | 'mean';
  texts: string[];
}

interface Tokenizer {
  encode(text: string): { ids: number[] };
}

// The package's own types do not resolve under Node's module rules.
const { Tokenizer } = tokenizers as unknown as {
  Tokenizer: new (model: object, config: object) => Tokenizer;
};

interface Loaded {
  tokenizer: Tokenizer;
  session: InferenceSession;
}

let loaded: Loaded | undefined;

async function load(folder: string): Promise<Loaded> {
  const json = async (file: string): Promise<object> =>
    JSON.parse(await readFile(join(folder, file), 'utf8')) as object;
  return {
    tokenizer: new Tokenizer(await json(MODEL_FILES.tokenizer), await json(MODEL_FILES.tokenizerConfig)),
    session: await InferenceSession.create(join(folder, MODEL_FILES.weights), {
      // Half the cores at most, so that calls are still answered while a backlog drains.
      intraOpNumThreads: Math.min(4, Math.ceil(availableParallelism() / 2)),
    }),
  };
}

/** One text per run: a quantised model scales by its whole batch, so a vector would depend on its neighbours. */
async function embedOne(
  { tokenizer, session }: Loaded,
  text: string,
  pooling: Task['pooling'],
): Promise<number[]> {
  const all = tokenizer.encode(text).ids;
  const ids = all.length > MOST_TOKENS ? [...all.slice(0, MOST_TOKENS - 1), ...all.slice(-1)] : all;
  const inputs: Record<string, number[]> = { input_ids: ids, attention_mask: ids.map(() => 1) };
  const feeds = session.inputNames.map((name): [string, Tensor] => {
    const values = inputs[name] ?? ids.map(() => 0);
    return [name, new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length])];
  });
  const { last_hidden_state: states } = await session.run(Object.fromEntries(feeds));
  const width = states?.dims[2];
  if (!states || !width) throw new Error('the model has no last_hidden_state output');
  // A sum serves as the mean, because vectors are compared by their angle.
  const pooled = new Array<number>(width).fill(0);
  const values = (states.data as Float32Array).subarray(0, pooling === 'first' ? width : undefined);
  values.forEach((value, i) => (pooled[i % width] = (pooled[i % width] ?? 0) + value));
  return pooled;
}

export default async function embed({ folder, pooling, texts }: Task): Promise<number[][]> {
  loaded ??= await load(folder);
  const vectors: number[][] = [];
  for (const text of texts) vectors.push(await embedOne(loaded, text, pooling));
  return vectors;
}
