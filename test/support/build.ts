import { build } from "tsdown";

/** Tests run the built CLI. Each project of a run calls this, and one build serves them all. */
export default async function setup() {
  globalThis.tightshipBuild ??= build({ logLevel: "error", dts: false });
  await globalThis.tightshipBuild;
}
