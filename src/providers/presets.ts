export interface Preset {
  id: string;
  label: string;
  baseUrl: string;
  /** The environment variable that holds the key. */
  keyVariable: string;
  needsKey: boolean;
}

function preset(id: string, label: string, baseUrl: string): Preset {
  return { id, label, baseUrl, keyVariable: `${id.toUpperCase()}_API_KEY`, needsKey: baseUrl.startsWith("https:") };
}

export const PRESETS: readonly Preset[] = [
  preset("openai", "OpenAI", "https://api.openai.com/v1"),
  preset("openrouter", "OpenRouter", "https://openrouter.ai/api/v1"),
  preset("anthropic", "Anthropic", "https://api.anthropic.com/v1"),
  preset("gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
  preset("deepseek", "DeepSeek", "https://api.deepseek.com/v1"),
  preset("ollama", "Ollama", "http://localhost:11434/v1"),
  preset("lmstudio", "LM Studio", "http://localhost:1234/v1"),
  preset("llamacpp", "llama.cpp", "http://localhost:8080/v1"),
];
