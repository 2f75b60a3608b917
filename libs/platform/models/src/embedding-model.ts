export type Purpose = 'query' | 'passage';

export interface EmbeddingModel {
  readonly name: string;
  /** How many texts to hand over at once. */
  readonly batchSize: number;
  /** One vector for each text, in order, all of one width. */
  embed(texts: string[], purpose: Purpose): Promise<number[][]>;
  close(): Promise<void>;
}

/** The model works, but will not take one of these texts. Trying again would not help. */
export class TextRefused extends Error {}
