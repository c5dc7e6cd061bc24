import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import type { Command, Receipt } from "../../coordinator/commands.ts";
import { messageOf, TightshipError, UsageError } from "../../errors.ts";
import { plain } from "../text.ts";
import { pageHeaders, requireToken, sameSiteOnly, scraperToken } from "./access.ts";
import { serveAssets } from "./assets.ts";
import type { Lookout } from "./lookout.ts";
import { orderSchema } from "./orders.ts";
import { pulses } from "./pulse.ts";
import { viewBoard } from "./views/board.ts";
import { viewDetail } from "./views/detail.ts";
import { viewDiff } from "./views/diff.ts";
import { listQuerySchema, viewList } from "./views/list.ts";
import { viewOverview } from "./views/overview.ts";
import { spendQuerySchema, viewSpend } from "./views/spend.ts";

const MAX_BODY_BYTES = 1 << 20;

export type GiveCommand = (command: Command) => Promise<Receipt>;

export function dashboardApp({ lookout, token, give }: { lookout: Lookout; token: string; give: GiveCommand }): Hono {
  const app = new Hono().use(pageHeaders, sameSiteOnly).use("/api/*", requireToken(token));
  serveAssets(app);

  app.get("/api/live", (context) => context.body(pulses(lookout), 200, { "content-type": "application/x-ndjson" }));
  app.get("/api/overview", (context) => send(context, viewOverview(lookout)));
  app.get("/api/board", (context) => send(context, viewBoard(lookout)));
  app.get("/api/spend", (context) => send(context, viewSpend(lookout, parse(spendQuerySchema, context.req.query()))));
  app.get("/api/work", (context) => send(context, viewList(lookout, parse(listQuerySchema, context.req.query()))));
  app.get("/api/work/:id", (context) => send(context, viewDetail(lookout, context.req.param("id"))));
  app.get("/api/work/:id/diff", async (context) => send(context, await viewDiff(lookout, context.req.param("id"))));

  // The body is left unread, so the connection cannot carry another request.
  const tooLarge = (context: Context) =>
    context.json({ error: "That is more than 1 MiB of text." }, 413, { connection: "close" });
  // To count a body of no stated length, the limit copies the request, which Node's adapter only imitates.
  app.use("/api/command", ({ req }, next) => {
    req.raw = new Request(req.url, req.raw);
    return next();
  });
  app.post("/api/command", bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooLarge }), async (context) => {
    const { notes } = await give(parse(orderSchema, await context.req.json().catch(() => undefined)));
    return send(context, { notes });
  });

  app.get("/metrics", requireToken(token, scraperToken(lookout.workspace)), async (context) => {
    const { text, type } = await (await import("./prometheus.ts")).exposition(lookout);
    return context.body(text, 200, { "content-type": type });
  });

  app.notFound((context) => context.json({ error: "There is no such page." }, 404));
  return app.onError((error, context) =>
    error instanceof HTTPException
      ? error.getResponse()
      : context.json({ error: plain(messageOf(error)) }, error instanceof TightshipError ? 400 : 500),
  );
}

function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new UsageError(z.prettifyError(parsed.error));
  return parsed.data;
}

/** Terminal escapes and marks that reorder text are taken out of every string. The page does the rest. */
function send(context: Context, view: unknown): Response {
  const json = JSON.stringify(view, (_key, value) => (typeof value === "string" ? plain(value) : value));
  return context.body(json, 200, { "content-type": "application/json" });
}
