import { defineConfig } from "tsdown";

export default defineConfig({
  entry: { tightship: "src/cli/main.ts" },
  target: "node20.19",
  fixedExtension: false,
  loader: { ".md": "text" },
});
