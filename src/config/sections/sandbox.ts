import { isAbsolute } from "node:path";
import { z } from "zod";
import { listOf, positiveCount, section, text, variableName } from "../values.ts";

const host = text.regex(
  /^(localhost|(\*\.)?[\w-]+(\.[\w-]+)+)(:\d{1,5})?$/,
  "must be a host name without a scheme or path, such as api.example.com or *.example.com",
);

const pathInRepository = text.refine(
  (path) => !isAbsolute(path) && !path.startsWith("~") && !path.split("/").includes(".."),
  "must be a path inside the repository, relative to its root",
);

export const sandbox = section("What gates, set-up and agents' commands can reach.", {
  enabled: z.boolean().default(true).describe("Whether commands are confined."),
  hosts: listOf(host).default([]).describe("Hosts that commands may connect to."),
  ports: listOf(positiveCount.max(65_535))
    .default([])
    .describe("Ports of services on this machine that commands may connect to."),
  env: listOf(variableName).default([]).describe("Environment variables that commands may see."),
  copy: listOf(pathInRepository)
    .default([])
    .describe("Ignored files and folders to copy from your checkout into each worktree."),
  read: listOf(text).default([]).describe("Paths that commands may read although the sandbox would hide them."),
  hide: listOf(text)
    .optional()
    .meta({ unset: "none" })
    .describe("Paths outside the repository to hide although the sandbox would show them."),
});
