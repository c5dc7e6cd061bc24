import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepo, tempDir } from "../../test/support/git.ts";
import { refusal, workspaceAt } from "../../test/support/workspace-files.ts";
import { loadEnv } from "./env.ts";

const envOf = (text, env = {}) => loadEnv({ ...workspaceAt(tempDir(), { ".env": text }), env });

test("the real environment wins", async () => {
  expect(await envOf("A=file\nB=file\n", { A: "real", B: undefined })).toEqual({ A: "real", B: "file" });
});

test("the application's .env, further up, is not loaded", async () => {
  const root = join(makeRepo({ ".env": "APP=1" }), "team");
  expect(await loadEnv({ ...workspaceAt(root, { ".env": "OWN=1" }), env: {} })).toEqual({ OWN: "1" });
});

test.each([
  "\uFEFFA=1\r\nB=two words\r\n",
  "export A=1\n\texport  B='two words'",
  'A = 1 # one\n   \n  # B=no\nB\t=\t"two words"  # two\n# last=no',
  "SPACES=  \nexport\tA=1\rB=two words",
  "A=0\nA=1\nEMPTY=\nBLANK= # none\nB=two words\t\n",
])("%j gives the same variables", async (text) => {
  expect(await envOf(text)).toEqual({ A: "1", B: "two words" });
});

test("values stay as they were typed", async () => {
  expect(await envOf(`A="x#y"\nB='1\r\n  C=2'\nD=$HOME=it's`)).toEqual({ A: "x#y", B: "1\n  C=2", D: "$HOME=it's" });
});

test("each unclear line is named, and none is repeated", async () => {
  const text = ["OK='1", "2'", "hunter2", "A: hunter2", "B=hunter2#3", "C=“hunter2”", 'D="hunter2" x', 'E="hunter2'];
  const lines = await refusal(envOf(text.join("\n")));
  expect(lines.map((line) => line.split(": ")[0])).toEqual([3, 4, 5, 6, 7, 8].map((line) => `.env:${line}`));
  expect(lines.join()).not.toContain("hunter2");
});

test("a Python virtual environment named .env is not a file of variables", async () => {
  expect(await loadEnv({ ...workspaceAt(tempDir(), { ".env/pyvenv.cfg": "a = b" }), env: {} })).toEqual({});
});
