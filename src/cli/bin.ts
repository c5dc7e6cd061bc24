#!/usr/bin/env node
import manifest from "../../package.json" with { type: "json" };

// A version manager may switch Node with the folder. On an older one the program would not even load to say so.
const needed = Number(manifest.engines.node.replace(">=", ""));
if (Number.parseInt(process.versions.node, 10) >= needed) await import("./main.ts");
else {
  console.error(`Tightship needs Node ${needed} or later, and ${process.execPath} is ${process.version}.`);
  process.exitCode = 2;
}
