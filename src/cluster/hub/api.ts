import { createHash, timingSafeEqual } from "node:crypto";
import { createReadStream, createWriteStream, lstatSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { z } from "zod";
import manifest from "../../../package.json" with { type: "json" };
import { packFolder, readPack, writePack } from "../../repo/cluster-packs.ts";
import { remove } from "../../repo/disk.ts";
import { failureFrom } from "../../steps/run-job.ts";
import { OBJECT_ID } from "../object-ids.ts";
import { LEASE_HEADER, Refusal, STATUS, TOKEN_VARIABLE, VERSION_HEADER } from "../protocol.ts";
import type { Calls } from "./calls.ts";
import type { Postings } from "./postings.ts";

const MAX_JSON_BYTES = 64 * 2 ** 20;
const MAX_PACK_BYTES = 2 ** 30;

const objectId = z.string().regex(OBJECT_ID);
const sha256 = (text: string) => createHash("sha256").update(text).digest();

/** The routes that workers use. The token is checked before anything is read. */
export function workerApi({ token, calls, postings }: { token: string; calls: Calls; postings: Postings }) {
  const expected = sha256(`Bearer ${token}`);
  const leaseOf = (context: Context) => context.req.header(LEASE_HEADER) ?? "";
  const stream = (file: Readable) => new Response(Readable.toWeb(file) as ReadableStream);
  function inRepository(context: Context) {
    const { clone, objects, order } = postings.heldBy(leaseOf(context));
    if (!clone) throw new Refusal(404, "The job has no repository.");
    return { clone, objects, order };
  }
  const app = new Hono<{ Bindings: HttpBindings }>();

  app.use(async ({ req }, next) => {
    if (!timingSafeEqual(sha256(req.header("authorization") ?? ""), expected))
      throw new Refusal(
        STATUS.wrongToken,
        `The coordinator has another token. Set ${TOKEN_VARIABLE} to the same on both.`,
      );
    const version = req.header(VERSION_HEADER);
    if (version !== manifest.version) {
      const message = `The coordinator runs Tightship ${manifest.version}, and this worker ${version}. Install the same on both.`;
      throw new Refusal(STATUS.wrongVersion, message);
    }
    // Node refuses a request that has both a length and chunks, and reads no more than the length.
    const limit = req.path === "/objects/put" ? MAX_PACK_BYTES : MAX_JSON_BYTES;
    const length = req.header("content-length");
    if (length === undefined) throw new Refusal(411, "A request must state its length.");
    if (Number(length) > limit) throw new Refusal(413, `The coordinator takes at most ${limit / 2 ** 20} MiB at once.`);
    await next();
  });

  for (const [name, answer] of Object.entries(calls)) {
    app.post(`/${name}`, async (context) =>
      Response.json((await answer(await context.req.json<never>(), leaseOf(context))) ?? null),
    );
  }

  app.post("/objects/get", async (context) => {
    const { clone, objects } = inRepository(context);
    const haves = z
      .array(objectId)
      .max(1_000)
      .parse(await context.req.json());
    const folder = await packFolder(clone);
    context.env.outgoing.once("close", () => void remove(folder).catch(() => {}));
    const wants = objects.filter((id) => !haves.includes(id));
    return stream(createReadStream(await writePack(clone, { wants, haves, folder })));
  });

  app.post("/objects/put", async (context) => {
    const { clone, order } = inRepository(context);
    const tip = objectId.parse(context.req.query("tip"));
    const folder = await packFolder(clone);
    try {
      const file = join(folder, "in.pack");
      await pipeline(context.env.incoming, createWriteStream(file));
      await readPack(clone, file);
    } finally {
      await remove(folder);
    }
    postings.heldBy(leaseOf(context));
    await clone.pin(order.work.id, `sent-${order.job.id}`, tip);
    return Response.json(null);
  });

  app.post("/copy", async (context) => {
    const copy = postings.heldBy(leaseOf(context)).copies.get(z.string().parse(await context.req.json()));
    if (!copy || !lstatSync(copy.source).isFile()) throw new Refusal(404, "That is not a file of sandbox.copy.");
    return stream(createReadStream(copy.source));
  });

  app.onError((error) => {
    if (error instanceof Refusal) return Response.json({ message: error.message }, { status: error.status });
    if (error instanceof z.ZodError) return Response.json({ message: z.prettifyError(error) }, { status: 400 });
    if (error instanceof SyntaxError) return Response.json({ message: "The body is not JSON." }, { status: 400 });
    return Response.json(failureFrom(error), { status: STATUS.failed });
  });
  return app;
}
