/** Each folder may import the ones before it, less the exceptions below. */
const layers = [
  "workflow",
  "config",
  "cost",
  "roles",
  "context",
  "store",
  "sandbox",
  "repo",
  "agents",
  "review",
  "steps",
  "coordinator",
  "cluster",
  "ui",
  "channels",
  "library",
];
const storeless = ["repo", "agents", "review", "steps"];

const allowed = {
  ...Object.fromEntries(
    layers.map((layer, index) => [
      layer,
      layers.slice(0, index).filter((below) => below !== "store" || !storeless.includes(layer)),
    ]),
  ),
  sandbox: ["workflow", "config"],
  scripted: ["workflow", "cost"],
  benchmark: [...layers, "scripted"],
};

const only = (name, folder, path) => ({
  name,
  severity: "error",
  from: { pathNot: `^src/${folder}/` },
  to: { path },
});

export default {
  forbidden: [
    ...Object.entries(allowed).map(([layer, below]) => ({
      name: `${layer}-imports-one-way`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/[^/]+/", pathNot: `^src/(${[layer, ...below].join("|")})/` },
    })),
    {
      name: "rules-are-pure",
      severity: "error",
      from: { path: "^src/(workflow|cost|context)/" },
      to: { dependencyTypes: ["core"] },
    },
    only("only-the-sandbox-spawns", "sandbox", "^(node:)?child_process$"),
    only("only-the-store-speaks-sql", "store", "^(node:)?sqlite$"),
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
