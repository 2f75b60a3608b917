import { Piscina } from 'piscina';
import type { EmbeddingModel, Purpose } from './embedding-model.js';
import type { Task } from './local-model.worker.js';
import { type ModelSource, obtainModel } from './model-files.js';

interface Family {
  pooling: Task['pooling'];
  prefix: Record<Purpose, string>;
}

/** How a model was trained to be read. ONNX exports do not record it, so it goes by the name. */
function familyOf(name: string): Family {
  if (/\bbge-/i.test(name)) {
    return {
      pooling: 'first',
      prefix: { query: 'Represent this sentence for searching relevant passages: ', passage: '' },
    };
  }
  if (/\be5-/i.test(name)) return { pooling: 'mean', prefix: { query: 'query: ', passage: 'passage: ' } };
  return { pooling: 'mean', prefix: { query: '', passage: '' } };
}

/** An ONNX model on a worker thread, since ONNX Runtime computes on the thread that calls it. */
export class LocalModel implements EmbeddingModel {
  readonly name: string;
  /** Small, because a query waits behind the batch that is running. */
  readonly batchSize = 2;
  private readonly closing = new AbortController();
  private folder?: string;
  private worker?: Piscina<Task, number[][]>;

  constructor(private readonly source: ModelSource) {
    this.name = source.name;
  }

  async embed(texts: string[], purpose: Purpose): Promise<number[][]> {
    this.folder ??= await obtainModel(this.source, this.closing.signal);
    this.closing.signal.throwIfAborted();
    // ONNX Runtime reads this from the real environment, which only the main thread can change.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    const filename = new URL('./local-model.worker.js', import.meta.url).href;
    this.worker ??= new Piscina({ filename, minThreads: 1, maxThreads: 1 });
    const { pooling, prefix } = familyOf(this.name);
    return this.worker.run({
      folder: this.folder,
      pooling,
      texts: texts.map((text) => prefix[purpose] + text),
    });
  }

  async close(): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort();
    // Waits for the running batch: ending a thread inside native code aborts the process.
    await this.worker?.close();
  }
}
