export interface EmbedOptions {
  /** Whose tokens these are. */
  userId: string | undefined;
  signal: AbortSignal;
  /** Nobody waits for it, so it may try again. */
  patient?: boolean;
}

export interface Embedder {
  /** Vectors under different keys cannot be compared. */
  key: string;
  /** One vector for each text, in order. When `patient`, it is empty for a text that the model refuses. */
  embed(texts: string[], options: EmbedOptions): Promise<number[][]>;
}

/** Undefined while no embeddings model is set up. */
export type CurrentEmbedder = () => Embedder | undefined;
