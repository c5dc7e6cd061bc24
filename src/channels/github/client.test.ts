import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { git, makeRepo, tempDir, writeFiles } from "../../../test/support/git.ts";
import { startGitHub } from "../../../test/support/github-server.ts";
import { MAX_BODY, openGitHub } from "./client.ts";
import { keepComment } from "./comment.ts";
import { findSlug, parseReference } from "./repository.ts";

const slug = { owner: "acme", repo: "app" };
const marker = "<!-- ours -->";

async function open(env = {}, { enterprise, ...options } = {}) {
  const server = await startGitHub({ enterprise });
  server.addIssue({});
  const github = await openGitHub({ env: { PATH: tempDir(), ...server.env, ...env }, slug, ...options });
  return { server, github, post: (body) => keepComment(github, { number: 1, marker, body }) };
}

describe("the repository", () => {
  const env = { PATH: process.env.PATH };
  const cloneOf = (url) => {
    const repo = makeRepo();
    git(repo, "remote", "add", "a-fork", "https://github.com/someone/app");
    git(repo, "remote", "add", "origin", url);
    return repo;
  };

  it.each([
    "git@github.com:acme/app.git",
    "https://user:password@github.com/acme/app/",
    "ssh://git@ssh.github.com:443/acme/app.git",
    "git@github.com-work:acme/app",
  ])("is origin's, at %s", async (url) => expect(await findSlug(cloneOf(url), env)).toEqual(slug));

  it("is GITHUB_REPOSITORY where that is set, and never a stranger's", async () => {
    expect(await findSlug(tempDir(), { ...env, GITHUB_REPOSITORY: "acme/app" })).toEqual(slug);
    await expect(findSlug(tempDir(), env)).rejects.toThrow("Set GITHUB_REPOSITORY");
    await expect(findSlug(cloneOf("git@gitlab.com:acme/app"), env, slug)).rejects.toThrow("not a remote");
  });

  it("is a remote on the server that GITHUB_API_URL names, and not origin on another", async () => {
    const found = (url, GITHUB_API_URL) => findSlug(cloneOf(url), { ...env, GITHUB_API_URL });
    expect(await found("git@gitlab.com:acme/app", "https://api.github.com")).toEqual({ ...slug, owner: "someone" });
    expect(await found("git@acme.ghe.com:acme/app", "https://api.acme.ghe.com")).toEqual(slug);
    expect(await found("work:acme/app", "https://git.acme.example/api/v3/")).toEqual(slug);
  });

  it("is read from a reference as people write it", () => {
    expect(["7", " #7", "0", "7x"].map((text) => parseReference(text)?.number)).toEqual([7, 7, undefined, undefined]);
    expect(parseReference("https://github.com/acme/app/pull/7/files#diff-1")).toEqual({ number: 7, slug });
  });
});

describe("the client", () => {
  it("takes GH_TOKEN, then GITHUB_TOKEN, then asks gh", async () => {
    const bin = tempDir();
    writeFiles(bin, { gh: "#!/bin/sh\necho reader-token\n" });
    chmodSync(join(bin, "gh"), 0o755);
    const login = async (env) => (await open({ PATH: bin, ...env })).github.login();
    expect(await login({ GITHUB_TOKEN: "actions-token" })).toBe("owner");
    expect(await login({ GH_TOKEN: "", GITHUB_TOKEN: "actions-token" })).toBe("github-actions[bot]");
    expect(await login({ GH_TOKEN: "" })).toBe("reader");
    await expect(open({ GH_TOKEN: "" }, { writes: true })).rejects.toThrow("gh auth login");
  });

  it("names a bad token and a missing permission in one line", async () => {
    await expect((await open({ GH_TOKEN: "stale" })).post("x")).rejects.toThrow(
      /^GitHub refused the token from GH_TOKEN/,
    );
    await expect((await open({ GH_TOKEN: "reader-token" })).post("x")).rejects.toThrow(
      /It needs .*pull_requests=write.$/,
    );
  });

  it("waits out a short rate limit for longer each time, and reports a long one without asking again", async () => {
    const waits = [];
    const { server, post } = await open({}, { onWait: (text) => waits.push(text) });
    const message = "You have exceeded a secondary rate limit.";
    server.faults.push(...Array(2).fill({ when: /POST/, status: 403, message, headers: { "retry-after": "1" } }));
    await post("x");
    expect([waits.join().match(/\d+ s/g), server.comments.length]).toEqual([["1 s", "2 s"], 1]);
    Object.assign(server, { remaining: 0, resetAt: Date.now() + 1_790_000, requests: [] });
    await expect(post("y")).rejects.toThrow("Try again in 30 min");
    expect(server.requests).toHaveLength(1);
  });

  it("does not take a person for an app because the rate limit refuses /user", async () => {
    const { server, github } = await open();
    Object.assign(server, { remaining: 0, resetAt: Date.now() + 1_790_000 });
    await expect(github.login()).rejects.toThrow("rate limit");
  });

  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "100", date: new Date(10_000).toUTCString() };
  it.each([
    [60, { status: 422, message: "Validation Failed", errors: [{ message: "was submitted too quickly" }] }],
    [60, { status: 403, message: "You have triggered an abuse detection mechanism." }],
    [60, { status: 429 }],
    [91, { status: 403, headers: spent }],
  ])("waits %i s after %j", async (seconds, fault) => {
    const stop = new AbortController();
    const { server, post } = await open({}, { signal: stop.signal, onWait: (text) => stop.abort(text) });
    server.faults.push({ when: /POST/, ...fault });
    await expect(post("x")).rejects.toThrow();
    expect(stop.signal.reason).toBe(`Waiting ${seconds} s for GitHub's rate limit.`);
  });

  it("finds an Enterprise server's API, and says so when it is given the web address", async () => {
    const { server, post } = await open({ GH_TOKEN: "actions-token" }, { enterprise: true });
    expect(await post("one")).toBe(await post("two"));
    const web = await openGitHub({ env: { ...server.env, GITHUB_API_URL: server.url }, slug });
    await expect(web.login()).rejects.toThrow("Set GITHUB_API_URL to https://HOST/api/v3");
  });
});

describe("a kept comment", () => {
  it("is found on a later page, and a stranger's copy of the marker is left alone", async () => {
    const { server, post } = await open();
    server.addComment(1, "stranger", `${marker}\nmine`);
    for (let count = 0; count < 210; count++) server.addComment(1, "owner", `> ${marker}`);
    expect(await post("one")).toBe(await post("two"));
    expect(server.comments.filter(({ body }) => body.startsWith(marker)).map(({ body }) => body)).toEqual([
      `${marker}\nmine`,
      `${marker}\ntwo`,
    ]);
  });

  it.each([true, false])("is made once when the answer is lost (carried out: %s)", async (after) => {
    const { server, post } = await open();
    server.faults.push({ when: /POST/, status: 502, after });
    await post("one");
    expect(server.comments).toHaveLength(1);
  });

  it("is made once when the answer or the list breaks off", async () => {
    const { server, post } = await open();
    server.faults.push({ when: /POST/, cut: true }, { when: /GET .*comments/, cut: true });
    expect(await post("one")).toBe(server.comments[0].html_url);
    expect([server.comments.length, server.faults]).toEqual([1, []]);
  });

  it("is one after two runs post at once", async () => {
    const { server, post } = await open();
    await Promise.all([post("one"), post("two")]);
    expect(server.comments).toHaveLength(1);
  });

  it("has its secrets masked, and is cut to the limit", async () => {
    const { server, post } = await open();
    await post(`ghp_${"a1".repeat(18)} ${"😀".repeat(MAX_BODY)}`);
    expect(server.comments[0].body).toMatch(/^<!-- ours -->\n\[masked secret\] (😀)+\n\n… cut/u);
  });
});
