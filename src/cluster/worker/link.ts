import { createWriteStream, openAsBlob } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { setTimeout as sleep } from "node:timers/promises";
import manifest from "../../../package.json" with { type: "json" };
import { messageOf, UsageError } from "../../errors.ts";
import { type Failure, JobError } from "../../workflow/failure.ts";
import type { Calls } from "../hub/calls.ts";
import { isLoopback, LEASE_HEADER, Refusal, STATUS, VERSION_HEADER } from "../protocol.ts";

const RETRY_MS = 250;
const CALL_MS = 60_000;
const TRANSFER_MS = 30 * 60_000;
/** How long a job waits for a coordinator that is away. Its journal is safe there, whenever that returns. */
const PATIENCE_MS = 10 * 60_000;

interface Sending {
  lease?: string;
  signal?: AbortSignal;
  /** Give up after one try of this length, where the default is to keep trying. */
  onceMs?: number;
}

export type Link = ReturnType<typeof openLink>;

export function coordinatorUrl(given: string, privateNetwork: boolean): URL {
  const text = given.trim();
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text.replace(/\/?$/, "/")) : undefined;
  if (!url || url.username || url.password)
    throw new UsageError(
      "--coordinator must be an http or https URL without a login, such as https://team.internal:7433.",
    );
  if (url.protocol === "https:" || isLoopback(url.hostname) || privateNetwork) return url;
  throw new UsageError(
    `Over http to ${url.hostname}, others could read the token and your code. Use https, ` +
      "or pass --private-network if the network itself keeps them out.",
  );
}

/** A worker's way to its coordinator. `closed` ends all waiting. */
export function openLink({ url, token, closed }: { url: URL; token: string; closed: AbortSignal }) {
  let heardAt = performance.now();

  async function send<Value>(
    request: { path: string; body: string | Blob; ms: number; read(response: Response): Promise<Value> },
    { lease = "", signal: given, onceMs }: Sending,
  ): Promise<Value> {
    const headers = { authorization: `Bearer ${token}`, [VERSION_HEADER]: manifest.version, [LEASE_HEADER]: lease };
    for (;;) {
      // `any` holds its sources weakly, so a timeout that nothing else refers to could be collected before it fires.
      const timeout = AbortSignal.timeout(onceMs ?? request.ms);
      const signal = AbortSignal.any([timeout, ...(given ? [given] : [])]);
      try {
        const { path, body } = request;
        const response = await fetch(new URL(path, url), { method: "POST", headers, body, signal, redirect: "error" });
        if (!response.ok) throw await refusalOf(response);
        heardAt = performance.now();
        return await request.read(response);
      } catch (error) {
        given?.throwIfAborted();
        if (error instanceof JobError || (error instanceof Refusal && error.status < 500)) throw error;
        // The network's errors come wrapped, so a bare one is this machine's disk, which asking again will not mend.
        if (error instanceof Error && "syscall" in error) throw error;
        if (onceMs || closed.aborted || performance.now() - heardAt > PATIENCE_MS) {
          if (error instanceof Refusal) throw new JobError("outage", error.message);
          const cause = timeout.aborted
            ? "it does not answer"
            : messageOf(error instanceof Error && error.cause ? error.cause : error);
          throw new JobError("outage", `The coordinator at ${url.origin} cannot be reached (${cause}).`);
        }
        await sleep(RETRY_MS);
      }
    }
  }

  return {
    call<Name extends keyof Calls>(path: Name, input: Parameters<Calls[Name]>[0], sending: Sending = {}) {
      const read = (response: Response) => response.json() as Promise<Awaited<ReturnType<Calls[Name]>>>;
      return send({ path, body: JSON.stringify(input), ms: CALL_MS, read }, sending);
    },
    download(path: string, input: unknown, file: string, sending: Sending): Promise<void> {
      const read = ({ body }: Response) => pipeline(Readable.fromWeb(body as ReadableStream), createWriteStream(file));
      return send({ path, body: JSON.stringify(input), ms: TRANSFER_MS, read }, sending);
    },
    async upload(path: string, file: string, sending: Sending): Promise<void> {
      await send({ path, body: await openAsBlob(file), ms: TRANSFER_MS, read: (response) => response.json() }, sending);
    },
  };
}

async function refusalOf(response: Response): Promise<Error> {
  const { status } = response;
  const body = (await response.json().catch(() => ({}))) as Partial<Failure>;
  const message =
    body.message ?? `The answer was HTTP ${status}. Check that --coordinator names a Tightship coordinator.`;
  return status === STATUS.failed && body.cause ? new JobError(body.cause, message) : new Refusal(status, message);
}
