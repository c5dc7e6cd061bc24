import { defineConfig } from "tsdown";

const PAGE = "src/ui/dashboard/page";
/** Each file costs a millisecond to load, so these and all that they import are one. They must stay free of libraries. */
const LOOKING = /src\/(cli\/(look|invocation)|ui\/((status|backlog|metrics)-view|(work|metrics)-text))\.ts$/;

export default defineConfig([
  {
    entry: {
      tightship: "src/cli/bin.ts",
      index: "src/index.ts",
      "cluster-workflow": "src/cluster/temporal/workflow.ts",
    },
    fixedExtension: false,
    loader: { ".md": "text" },
    dts: { entry: "src/index.ts" },
    outputOptions: { codeSplitting: { groups: [{ name: "looking", test: LOOKING }] } },
    checks: { pluginTimings: false },
  },
  {
    entry: { page: `${PAGE}/main.ts` },
    outDir: "dist/dashboard",
    platform: "browser",
    target: "es2023",
    dts: false,
    copy: `${PAGE}/static/*`,
    // The page shares formatters with the terminal, from files whose other functions need Node.
    deps: { neverBundle: [/^node:/] },
    treeshake: { moduleSideEffects: false },
  },
]);
