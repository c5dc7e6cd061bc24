import { expect, it } from "vitest";
import { configSchema } from "../../config/schema.ts";
import { parseModelId } from "../../cost/model.ts";
import { endpointOf, keyProblem } from "./providers.ts";

const config = configSchema.parse({
  providers: {
    lab: { base_url: "https://lab.example/v1/", api_key_env: "LAB_KEY" },
    ollama: { base_url: "http://gpu.example/v1" },
  },
});

it.each([
  ["anthropic/x", {}, /Set ANTHROPIC_API_KEY/],
  ["openrouter/a/b", { OPENROUTER_API_KEY: " " }, /Set OPENROUTER_API_KEY/],
  ["lab/x", {}, /Set LAB_KEY/],
  ["openai/x", { OPENAI_API_KEY: "“key”" }, /^OPENAI_API_KEY holds/],
  ["openai/x", { OPENAI_API_KEY: "k", OPENAI_BASE_URL: "localhost:80" }, /^OPENAI_BASE_URL must be/],
  ["antropic/x", {}, /unknown provider.*anthropic.*lab.*providers\.antropic\.base_url/],
  ["constructor/x", {}, /unknown provider/],
])("says what %s lacks with %j", (id, env, problem) => {
  expect(keyProblem(parseModelId(id), config, env)).toMatch(problem);
});

it("asks no key of a local server or a CLI", () => {
  const defaults = configSchema.parse({});
  expect(["ollama/qwen3", "gpt-5.5"].map((id) => keyProblem(parseModelId(id), defaults, {}))).toEqual([
    undefined,
    undefined,
  ]);
});

it.each([
  ["anthropic/x", { ANTHROPIC_BASE_URL: "http://gate.example" }, "http://gate.example/v1"],
  ["anthropic/x", { ANTHROPIC_BASE_URL: "http://gate.example/v1/" }, "http://gate.example/v1"],
  ["anthropic/x", { ANTHROPIC_BASE_URL: "" }, "https://api.anthropic.com/v1"],
  ["google/x", { GOOGLE_GEMINI_BASE_URL: "http://gate.example" }, "http://gate.example/v1beta"],
  ["lab/x", {}, "https://lab.example/v1"],
  ["ollama/x", {}, "http://gpu.example/v1"],
])("finds %s with %j", (id, env, baseUrl) => {
  const keys = { ANTHROPIC_API_KEY: "k", GOOGLE_API_KEY: "k", LAB_KEY: "k" };
  expect(endpointOf(parseModelId(id), config, { ...keys, ...env }).baseUrl).toBe(baseUrl);
});
