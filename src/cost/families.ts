import type { ModelClass } from "../workflow/vocabulary.ts";

const OPENAI = { heavy: "gpt-6-astra", mid: "gpt-6.1-sol", trivial: "gpt-6-luna" };
const ANTHROPIC = { heavy: "claude-opus-5-5", mid: "claude-sonnet-5-5", trivial: "claude-haiku-5-5" };
const GOOGLE = { heavy: "gemini-3.1-pro-preview", mid: "gemini-3.8-flash", trivial: "gemini-3.5-flash-lite" };

const onApi = (provider: string, names: Record<ModelClass, string>) => ({
  heavy: `${provider}/${names.heavy}`,
  mid: `${provider}/${names.mid}`,
  trivial: `${provider}/${names.trivial}`,
});

/**
 * The model of each class in each provider family, in the order in which families are tried when none is configured.
 * Every one is in the price list, so that a dollar cap holds by default.
 */
export const FAMILIES: Record<string, Record<ModelClass, string>> = {
  codex: OPENAI,
  claude: ANTHROPIC,
  gemini: GOOGLE,
  anthropic: onApi("anthropic", ANTHROPIC),
  openai: onApi("openai", OPENAI),
  google: onApi("google", GOOGLE),
};
