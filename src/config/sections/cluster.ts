import { z } from "zod";
import { positiveCount, text } from "../values.ts";

export const cluster = z
  .strictObject({
    host: text.default("127.0.0.1").describe("The address on which the coordinator serves its workers."),
    port: positiveCount.max(65_535).default(7433).describe("Its port."),
    tls_cert: text.optional().describe("A PEM file with its certificate chain, relative to the workspace."),
    tls_key: text.optional().describe("A PEM file with that certificate's key."),
    private_network: z
      .boolean()
      .default(false)
      .describe("Allows a `host` beyond loopback without TLS, where the network itself keeps others out."),
    lease_seconds: z
      .number()
      .min(2)
      .max(3_600)
      .default(30)
      .describe("How long a worker may be silent before its jobs go to another."),
  })
  .optional()
  .describe("With any of these set, steps and gates run on [workers](cluster.md). A change needs a restart.");

export type ClusterSettings = NonNullable<z.output<typeof cluster>>;
