import { defineConfig } from "vitest/config";

/** Suites that need more than Node, git and a compiler. Their files are named `*.SUITE.test.ts`. */
const suites = ["sandbox", "agents", "cluster", "browser", "terminal", "chaos", "package"];

export default defineConfig({
  plugins: [
    {
      name: "markdown-as-text",
      transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)}` : undefined),
    },
  ],
  test: {
    globalSetup: "test/support/build.ts",
    // The default leaves a core free, but most of a test is spent waiting for a child process.
    maxWorkers: "100%",
    testTimeout: 180_000,
    hookTimeout: 600_000,
    projects: [
      {
        extends: true,
        test: {
          name: "core",
          include: ["{src,test}/**/*.test.ts"],
          exclude: ["**/node_modules/**", ...suites.map((suite) => `**/*.${suite}.test.ts`)],
        },
      },
      { extends: true, test: { name: "bench", include: ["bench/all.run.ts"] } },
      { extends: true, test: { name: "screenshots", include: ["scripts/screenshots.ts"] } },
      ...suites.map((name) => ({
        extends: true as const,
        test: { name, include: [`{src,test}/**/*.${name}.test.ts`] },
      })),
    ],
  },
});
