export interface ProviderSettings {
  baseUrl?: string;
  api?: "responses" | "chat";
  apiKey?: string;
  /** The environment variable that holds the key. */
  apiKeyEnv?: string;
  headers?: Record<string, string>;
}

export interface ModelSettings {
  contextWindow?: number;
  maxOutputTokens?: number;
  reasoningEffort?: string;
  /** False for a model that cannot see: it is told of each image instead. */
  images?: boolean;
  /** US dollars a million tokens. */
  price?: { input: number; output: number; cached?: number };
}

export interface ModelConfig {
  providers?: Record<string, ProviderSettings>;
  /** By `provider/model`. */
  models?: Record<string, ModelSettings>;
  retries?: number;
  idleTimeoutSeconds?: number;
}

export type Environment = Record<string, string | undefined>;
