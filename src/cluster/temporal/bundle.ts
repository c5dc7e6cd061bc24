import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeWhole } from "../../repo/disk.ts";
import { sdkFolders, sdkVersion, workerSdk } from "./sdk.ts";

/** The build puts workflow.ts beside its other chunks, under this name. */
const WORKFLOW_FILE = "cluster-workflow.js";

/** The workflow, bundled for the installed SDK. That takes seconds, so the result is kept. */
export async function workflowBundle(stateDir: string): Promise<{ code: string }> {
  const workflowsPath = join(fileURLToPath(import.meta.url), "..", WORKFLOW_FILE);
  const source = await readFile(workflowsPath);
  const kept = join(stateDir, `workflow-${sdkVersion()}-${createHash("sha256").update(source).digest("hex")}.js`);
  if (existsSync(kept)) return { code: await readFile(kept, "utf8") };
  const { sdk, logger } = workerSdk();
  const { code } = await sdk.bundleWorkflowCode({
    workflowsPath,
    logger,
    // The SDK need not be where webpack would look from the workflow's file.
    webpackConfigHook(config) {
      config.resolve?.modules?.push(...sdkFolders());
      return config;
    },
  });
  await writeWhole(kept, code);
  return { code };
}
